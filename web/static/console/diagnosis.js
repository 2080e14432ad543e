// Answers "why did it not arrive?": a trace, a test push, and the doctor.

import { button } from '../shared/buttons.js';
import { el, fill, say } from '../shared/dom.js';
import { field, form, input, isTopicName, select, topicRule } from '../shared/forms.js';
import { section } from '../shared/panels.js';
import { call, login, timeOfDay } from './api.js';
import { watch } from './loading.js';
import { trace, traceTopic } from './trace.js';
import { findingRows } from './verdict.js';

// These outlast a change of view, and so each says when it was made.
const [testResult, examined, findings] = [el('output'), el('output'), el('ul.rows.findings')];

const endpointField = () => field('Endpoint or topic', input('endpoint', { placeholder: 'Its name or URL' }));

function topicOf(text) {
  const name = text.replace(/[?#].*/, '').split('/').findLast(Boolean) ?? '';
  if (!isTopicName(name)) throw new Error(topicRule);
  return name;
}

const tracePanel = () => section('Trace', { about: 'Watch what happens to one endpoint’s pushes, with no content shown and nothing logged. To trace a phone by name, open it under Devices.' },
  form({ action: 'Trace', kind: 'plain', layout: 'inline' }, endpointField(), ({ endpoint }) => traceTopic(topicOf(endpoint))), trace.node);

const testPanel = () => section('Test push', { about: 'Sends a line of text. An app that expects encryption or Matrix will discard it, but the trace shows its way.' },
  form({ action: 'Send', kind: 'plain', layout: 'inline' },
    [endpointField(), field('As', select('User', [['*', 'Anyone, like a homeserver'], [login.user, login.user]]))],
    async ({ endpoint, User }) => {
      say(testResult, '');
      const id = await call('test-push', isTopicName(endpoint) ? { User, Topic: endpoint } : { User, URL: endpoint });
      say(testResult, `Accepted at ${timeOfDay(Date.now())} as ${id}. A trace shows whether it reaches a phone.`);
    }), testResult);

async function examine() {
  fill(findings);
  say(examined, 'Checking…');
  const found = await call('examine').finally(() => say(examined, ''));
  fill(findings, findingRows(found));
  say(examined, `As found on ${new Date().toLocaleString()}.`);
}

const doctorPanel = () => section('Doctor', {
  about: 'Walks the path through base-url and to the upstreams, and names each fault with its cure.', action: button('Run checks', examine),
}, examined, findings);

export function diagnosis(signal) {
  watch(3000, signal, () => call('status', {}, signal), () => {}); // a trace of a hung server would only look quiet
  return { node: el('div.stack', {}, doctorPanel(), tracePanel(), testPanel()) };
}
