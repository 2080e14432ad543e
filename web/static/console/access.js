// Users with their rules and tokens, and why one may or may not use a topic.

import { button } from '../shared/buttons.js';
import { confirm, prompt } from '../shared/dialogs.js';
import { el, say } from '../shared/dom.js';
import { field, form, input, password, select, topicInput } from '../shared/forms.js';
import { toast } from '../shared/frame.js';
import { icon } from '../shared/icons.js';
import { declared, row, section } from '../shared/panels.js';
import { askForToken, permissions, tokenRow } from '../shared/tokens.js';
import { call, dateOf, login } from './api.js';
import { redraw, watch } from './loading.js';

const everyone = '*';
const interval = 3000;
const maxShown = 50;
const roles = [['user', 'User'], ['admin', 'Admin']];
const verbs = { 'read-write': 'may read and write', 'read-only': 'may only read', 'write-only': 'may only write to', 'deny-all': 'may not use' };

const nameOf = user => (user === everyone ? 'Everyone' : user);

async function explain(question, signal) {
  const { Permission, Admin, RuleOf, Pattern, Barred, Limits } = await call('explain-fully', question, signal);
  const who = nameOf(question.User);
  if (Barred) return `${who} may not use ${question.Topic}: ${Barred}.`;
  const why = Admin ? 'an admin may do anything' : RuleOf ? `the rule ${Pattern} of ${nameOf(RuleOf)} decides` : 'no rule matches, so auth-default-access decides';
  return [`${who} ${verbs[Permission]} ${question.Topic}: ${why}.`, ...Limits ?? []].join(' ');
}

// explainPanel asks its question again and again, so that the answer follows the rules.
function explainPanel(signal) {
  const answer = el('output');
  let question;
  const refusal = error => {
    if (error.status !== 422) throw error;
    return `${error.message}.`;
  };
  const reload = watch(interval, signal, async () => (question ? explain(question, signal).catch(refusal) : ''), text => say(answer, text));
  const node = section('Explain', { about: 'Ask what a user may do with a topic, and what decides.' },
    form({ action: 'Explain', kind: 'plain', layout: 'inline' },
      [field('User', input('user', { required: false, placeholder: 'Everyone' })), field('Topic', topicInput())],
      ({ user, topic }) => {
        question = { User: ['', 'everyone', 'Everyone'].includes(user) ? everyone : user, Topic: topic };
        say(answer, '');
        return reload();
      }), answer);
  return { node, reload };
}

function userPanel({ Name: User, Role, Declared, Unreadable, Rules, Tokens }, isDevice, change) {
  const quiet = (label, act, subject = nameOf(User)) => button(label, act, { kind: 'quiet', 'aria-label': `${label}: ${subject}` });

  const addRule = () => prompt(`New rule for ${nameOf(User)}`, { action: 'Add rule' }, [
    field('Topics', input('Pattern', { placeholder: 'alerts-*' }), 'A name, in which * stands for anything. The longest match decides.'),
    field('May', select('Permission', [...permissions, ['deny-all', 'Nothing']])),
  ], rule => change('set-rule', { User, ...rule }));

  const addToken = () => askForToken(`New token for ${User}`, (Label, Expires, Scope) => change('add-token', { User, Label, Expires, Scope }));

  const edit = () => prompt(`Edit ${User}`, { action: 'Save' }, [
    field('Role', select('role', roles, Role), User === login.user ? 'As a user you lose the console at once.' : 'An admin may do anything, and so loses its rules.'),
    field('New password', password('secret', 'new-password', { required: false }), 'Leave this empty to keep the old one. Phones that use the old one are cut off; tokens stay valid.'),
  ], async ({ role, secret }) => {
    const done = secret ? `The password of ${User} is changed. Its tokens stay valid until you revoke them.` : '';
    if (secret) await change('set-password', { Name: User, Hash: await call('hash-password', secret) });
    if (role !== Role) {
      await change('set-role', { Name: User, Role: role }).catch(error => {
        throw new Error(`${error.message}. ${done}`);
      });
    }
    toast(done);
  });

  const remove = () => confirm(`Remove ${User}?`,
    'Phones that log in as it are cut off. Its rules, tokens and browser subscriptions go with it, and so do its waiting pushes and the messages of its reserved topics.',
    'Remove', () => change('remove-user', User));

  const ruleRow = ({ Pattern, Permission, Declared }) => row(el('code', {}, Pattern), null,
    el(Permission === 'deny-all' ? 'span.badge.bad' : 'span.badge.good', {}, Permission),
    Declared ? declared() : quiet('Remove', () =>
      confirm(`Remove the rule ${Pattern}?`, 'Streams that lose access are dropped.', 'Remove', () => change('reset-rules', { User, Pattern })), `rule ${Pattern} of ${nameOf(User)}`));

  const listedToken = ({ Hint, Label, Expires, Scope, Declared }) => tokenRow({
    hint: Hint, label: Label, expires: dateOf(Expires), scope: Scope,
    badge: Declared ? declared() : login.token.startsWith(Hint) && el('span.badge', {}, 'this tab'),
  }, () => change('remove-token', { User, Token: Hint }));

  const isAccount = User !== everyone && !isDevice;
  return el('section.panel.user', {},
    el('header', {},
      el('h2', {}, nameOf(User), Role === 'admin' && el('span.badge.warn', {}, 'admin'), isDevice && el('span.badge', {}, 'device'),
        Unreadable && el('span.badge.bad', {}, 'unreadable'), Declared && declared()),
      el('div.buttons', {}, Role !== 'admin' && quiet('Add rule', addRule), isAccount && quiet('Add token', addToken),
        isAccount && !Declared && [quiet('Edit', edit), User !== login.user && quiet('Remove', remove)])),
    el('ul.rows', {}, Rules?.map(ruleRow), !isDevice && Tokens?.map(listedToken)));
}

export function access(signal) {
  const [list, note] = [el('div.stack'), el('p.soft')];
  const search = el('input', { type: 'search', placeholder: 'Find a user', 'aria-label': 'Find a user', oninput: draw });
  let directory = { Users: [] };
  let devices = new Map();

  function draw() {
    const found = directory.Users.filter(user => !devices.get(user.Name)?.removed && nameOf(user.Name).toLowerCase().includes(search.value.trim().toLowerCase()));
    redraw(list, found.slice(0, maxShown).map(user => userPanel(user, devices.has(user.Name), change)));
    say(note, `${found.length > maxShown ? `${found.length - maxShown} more are not shown. ` : ''}Where no rule matches, the permission is ${directory.Default}.`);
  }

  const explaining = explainPanel(signal);
  const reload = watch(interval, signal, () => Promise.all([call('list-users', {}, signal), call('list-devices', {}, signal)]), ([users, phones]) => {
    [directory, devices] = [users, new Map(phones?.map(device => [device.Name, device]))];
    draw();
  });

  async function change(operation, argument) {
    const result = await call(operation, argument);
    // A new token is shown at once, even if the server hangs now.
    const reloaded = Promise.all([reload(), explaining.reload()]);
    if (operation !== 'add-token') await reloaded;
    return result;
  }

  const add = () => prompt('Add a user', { action: 'Add' },
    [field('Name', input('Name')), field('Password', password('secret', 'new-password')), field('Role', select('Role', roles))],
    async ({ secret, ...user }) => change('add-user', { ...user, Hash: await call('hash-password', secret) }));

  return { node: el('div.stack', {}, explaining.node, search, list, note), tools: button([icon('plus'), 'Add user'], add, { kind: 'primary' }) };
}
