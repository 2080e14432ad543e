// The dialog that sends a message.

import { button } from '../shared/buttons.js';
import { confirm, dialog } from '../shared/dialogs.js';
import { el, say } from '../shared/dom.js';
import { moment, number, size } from '../shared/format.js';
import { field, form, input, select, splitList, topicInput } from '../shared/forms.js';
import { toast } from '../shared/frame.js';
import { actionsEditor } from './actions.js';
import { priorities } from './card.js';
import { config } from './config.js';
import { explainDenial } from './login.js';
import { nameOf, state } from './state.js';
import { upload } from './upload.js';

function sendOnControlEnter(event) {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.target.form.requestSubmit();
}

function attach(chooser, file) {
  const transfer = new DataTransfer();
  transfer.items.add(file);
  chooser.files = transfer.files;
}

function fieldsOf(draft, actions) {
  const optional = (name, attributes) => input(name, { value: draft[name], required: false, ...attributes });
  const chooser = el('input', { type: 'file', name: 'file' });
  if (draft.file) attach(chooser, draft.file);
  const more = el('details', { open: Boolean(draft.delay || draft.click || draft.actions?.length) }, el('summary', {}, 'Delay, link and buttons'), el('div.stack', {},
    field('Delay', optional('delay', { placeholder: '30m, or tomorrow 9am' })),
    field('Link', optional('click', { type: 'url', placeholder: 'https://example.org' }), 'Opened by a click on the notification.'),
    actions.node));
  more.addEventListener('invalid', () => { more.open = true; }, { capture: true });
  return el('fieldset.stack.draft', {},
    el('div.pair', {}, field('Topic', topicInput(draft.topic)), field('Priority', select('priority', priorities, draft.priority ?? '3'))),
    field('Title', optional('title', { autocapitalize: 'sentences' })),
    field('Message', el('textarea', { name: 'text', rows: 4, autofocus: Boolean(draft.topic), onkeydown: sendOnControlEnter }, draft.text)),
    el('label.check', {}, el('input', { type: 'checkbox', name: 'markdown', checked: Boolean(draft.markdown) }), 'Format as Markdown'),
    field('Tags', optional('tags', { placeholder: 'tada, backups' }), 'A tag that names an emoji is shown as one.'),
    field('Attachment', chooser), more);
}

// checkText refuses what the server would turn into something else: no text into "triggered", and a long one into a file.
function checkText({ text, file }, controls) {
  if (!text.trim() && !file) throw new Error('Write a message, or choose a file');
  const bytes = new Blob([text]).size;
  if (bytes < config.messageSizeLimit) return;
  const remedy = !file && button('Attach the text as a file', () => {
    attach(controls.file, new File([controls.text.value], 'message.txt'));
    controls.text.value = '';
    controls.text.focus();
    say(remedy.parentNode, '');
  });
  throw Object.assign(new Error(`The text has ${number(bytes)} bytes, and a message at most ${number(config.messageSizeLimit - 1)}`), { remedy });
}

function send({ file, tags, actions, delay, ...rest }, options) {
  const timezone = delay && Intl.DateTimeFormat().resolvedOptions().timeZone;
  return upload({ ...rest, delay, timezone, tags: splitList(tags).join(), actions: actions.length && JSON.stringify(actions), markdown: Boolean(rest.markdown) }, file, options);
}

function openDraft(initial) {
  const actions = actionsEditor(initial.actions);
  const fields = fieldsOf(initial, actions);
  const [bar, status] = [el('progress', { 'aria-label': 'Sent so far' }), el('small')];
  const progress = el('div.sending', { hidden: true }, bar, status);
  const open = new AbortController();
  let sending;

  const isEmpty = () => !actions.read().length && ['title', 'text', 'tags', 'file', 'delay', 'click'].every(name => !fields.elements[name].value.trim());
  const hold = event => isEmpty() || history.state?.draft || event.preventDefault();
  addEventListener('beforeunload', hold, { signal: open.signal });

  function setSending(controller) {
    sending = controller;
    progress.hidden = !sending;
    bar.removeAttribute('value');
    say(status, 'Sending…');
    progress.scrollIntoView({ block: 'center' });
  }

  function onProgress(loaded, total) {
    Object.assign(bar, { max: total, value: loaded });
    say(status, loaded < total ? `${size(loaded)} of ${size(total)}` : 'Waiting for the server…');
  }

  async function submit(values, close) {
    const draft = { ...values, file: values.file.name ? values.file : null, actions: actions.read() };
    checkText(draft, fields.elements);
    setSending(new AbortController());
    const { time } = await send(draft, { signal: sending.signal, onProgress })
      .catch(explainDenial('write to', { note: { draft } })).finally(() => setSending(null));
    open.abort();
    close();
    toast(draft.delay ? `Scheduled for ${moment(new Date(time * 1000))}` : `Sent to ${nameOf(draft.topic)}`);
  }

  // While it is being sent, leaving only stops that.
  function onLeave(close) {
    function discard() {
      open.abort();
      close();
    }
    if (sending) sending.abort();
    else if (isEmpty()) discard();
    else confirm('Discard this message?', 'It has not been sent.', 'Discard', discard);
  }

  dialog('Publish', (close, leave) => form({ action: 'Send', beside: button('Cancel', leave) }, [fields, progress], values => submit(values, close)), onLeave);
}

export const askToPublish = (topic = state.topics[0]) => openDraft({ topic });

// resumeDraft opens the message for which a login was needed.
export function resumeDraft() {
  const draft = history.state?.draft;
  if (!draft) return;
  history.replaceState(null, '');
  openDraft(draft);
}
