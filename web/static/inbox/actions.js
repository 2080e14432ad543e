// The part of the Publish dialog that gives a message its buttons.

import { button, iconButton } from '../shared/buttons.js';
import { el, say } from '../shared/dom.js';
import { field, input, select } from '../shared/forms.js';

const maxActions = 3;
const kinds = [['view', 'Opens a link'], ['http', 'Sends a request'], ['copy', 'Copies text']];
const methods = ['POST', 'GET', 'PUT', 'PATCH', 'DELETE'].map(method => [method, method]);

// The controls have no names, and so stay out of the form's values.
function editor({ action = 'view', label, url, value, method = 'POST', body }, remove) {
  const [kind, verb] = [select(null, kinds, action), select(null, methods, method)];
  const [name, target, content] = [input(null, { value: label }), input(null, { value: url ?? value }), input(null, { value: body, required: false })];
  const targetField = field('', target);
  const request = el('div.pair', {}, field('Method', verb), field('Body', content));

  function update() {
    say(targetField.firstChild, kind.value === 'copy' ? 'Text to copy' : 'URL');
    target.type = kind.value === 'copy' ? 'text' : 'url';
    request.hidden = kind.value !== 'http';
  }
  update();

  return {
    node: el('fieldset.stack', { 'aria-label': 'Button', onchange: update },
      el('div.pair', {}, field('Label', name), field('What it does', kind)), targetField, request, iconButton('close', 'Remove this button', remove)),
    read: () => ({
      action: kind.value, label: name.value.trim(), [kind.value === 'copy' ? 'value' : 'url']: target.value,
      ...(kind.value === 'http' && { method: verb.value, body: content.value }),
    }),
  };
}

// actionsEditor returns its node, and the means to read the actions as the server takes them.
export function actionsEditor(initial = []) {
  const editors = new Set();
  const more = button('Add a button', () => add({}).querySelector('input').focus());
  const node = el('div.stack', {}, more);

  function add(action) {
    const made = editor(action, () => {
      editors.delete(made);
      made.node.remove();
      more.hidden = false;
      more.focus();
    });
    editors.add(made);
    more.before(made.node);
    more.hidden = editors.size >= maxActions;
    return made.node;
  }

  initial.forEach(add);
  return { node, read: () => Array.from(editors, ({ read }) => read()) };
}
