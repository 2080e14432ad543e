// Answers "why did it not arrive?": a trace, a test push, and the doctor.

import { button } from '../shared/buttons.js';
import { el, fill, say } from '../shared/dom.js';
import { field, form, input, isTopicName, select, topicRule } from '../shared/forms.js';
import { row, section } from '../shared/panels.js';
import { call, login } from './api.js';

const maxEvents = 500;
const tones = { fault: 'bad', warning: 'warn', unchecked: 'soft', ok: 'good' };
const stepTones = { refused: 'bad', withheld: 'warn', skipped: 'warn', sent: 'good' };

const endpointField = () => field('Endpoint or topic', input('endpoint', { placeholder: 'Its name or URL' }));

function topicOf(text) {
  const name = text.replace(/[?#].*/, '').split('/').findLast(Boolean) ?? '';
  if (!isTopicName(name)) throw new Error(topicRule);
  return name;
}

function tracePanel(leaving) {
  const [status, log] = [el('output'), el('div.trace', { role: 'log', tabindex: 0, 'aria-label': 'Trace' })];
  let running = new AbortController();
  leaving.addEventListener('abort', () => running.abort());

  async function follow(handle, signal) {
    for (;;) {
      for (const { Time, Step, Detail } of await call('follow-trace', handle, signal) ?? []) {
        log.append(el('div', {}, el('span.soft', {}, new Date(Time).toLocaleTimeString('en-GB')), el(`b.${stepTones[Step] ?? 'soft'}`, {}, Step), ' ', Detail));
      }
      while (log.children.length > maxEvents) log.firstChild.remove();
      log.scrollTop = log.scrollHeight;
    }
  }

  return section('Trace', { about: 'Watch what happens to one endpoint’s pushes. Their content is not shown, and nothing is logged.' },
    form({ action: 'Trace', kind: 'plain', layout: 'inline' }, endpointField(), async ({ endpoint }) => {
      const { Handle, State } = await call('start-trace', topicOf(endpoint));
      running.abort();
      const { signal } = running = new AbortController();
      fill(log);
      say(status, `Tracing ${State}.`);
      follow(Handle, signal).catch(error => signal.aborted || say(status, `${error.message}.`));
    }), status, log);
}

function testPanel() {
  const result = el('output');
  return section('Test push', { about: 'Sends a line of text. An app that expects encryption or Matrix will discard it, but the trace shows its way.' },
    form({ action: 'Send', kind: 'plain', layout: 'inline' },
      [endpointField(), field('As', select('User', [['*', 'Anyone, like a homeserver'], [login.user, login.user]]))],
      async ({ endpoint, User }) => {
        say(result, '');
        say(result, `Accepted as ${await call('test-push', { User, Topic: topicOf(endpoint) })}.`);
      }), result);
}

function doctorPanel(signal) {
  const list = el('ul.rows.findings');
  const rank = finding => Object.keys(tones).indexOf(finding.Severity);
  async function examine() {
    fill(list, el('li.soft', {}, 'Checking…'));
    const findings = await call('examine', {}, signal).finally(() => fill(list));
    fill(list, findings.sort((a, b) => rank(a) - rank(b)).map(({ Check, Severity, Text, Cure }) =>
      row([el('b', {}, Check), ' ', Text], Cure && `Cure: ${Cure}`, el(`span.badge.${tones[Severity]}`, {}, Severity))));
  }
  return section('Doctor', {
    about: 'Walks the path through base-url and to the upstreams, and names each fault with its cure.', action: button('Run checks', examine),
  }, list);
}

export const diagnosis = signal => ({ node: el('div.stack', {}, doctorPanel(signal), tracePanel(signal), testPanel()) });
