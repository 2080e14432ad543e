// The one trace that a tab follows. It outlasts a change of view, and a restart of the server.

import { button } from '../shared/buttons.js';
import { el, fill, say } from '../shared/dom.js';
import { call, timeOfDay } from './api.js';
import { pause } from './loading.js';

const maxEvents = 500;
const retryInterval = 1000;
const stepTones = { refused: 'bad', withheld: 'warn', skipped: 'warn', gap: 'warn', sent: 'good' };

const status = el('output', { tabindex: -1 });
const log = el('div.trace', { role: 'log', tabindex: 0, 'aria-label': 'Trace' });
const stopButton = button('Stop', stop, { hidden: true });
let running = new AbortController();

// trace.node is shown in Diagnosis, and in the row of trace.device if a device is traced.
export const trace = { node: el('div.stack.tracing', { hidden: true }, el('div', {}, status, stopButton), log), device: null };

function stop() {
  running.abort();
  say(status, `The trace was stopped at ${timeOfDay(Date.now())}.`);
  status.focus();
  stopButton.hidden = true;
}

function note(events) {
  const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 20;
  for (const { Time, Step, Detail } of events) {
    log.append(el('div', {}, el('span.soft', {}, timeOfDay(Time)), el(`b.${stepTones[Step] ?? 'soft'}`, {}, Step), ' ', Detail));
  }
  while (log.children.length > maxEvents) log.firstChild.remove();
  if (atEnd) log.scrollTop = log.scrollHeight;
}

async function follow(begin, started, signal) {
  while (!signal.aborted) {
    try {
      if (!started) {
        started = await begin(signal);
        note([{ Time: Date.now(), Step: 'gap', Detail: 'the trace has begun again; what happened meanwhile is not shown' }]);
      }
      say(status, `Tracing ${started.State}, as of ${timeOfDay(started.time)}.`);
      note(await call('follow-trace', started.Handle, signal) ?? []);
    } catch (error) {
      if (signal.aborted) return;
      started = null; // even if the server still knows the trace, the answer that was lost may have held events
      say(status, `${error.message}. Trying again.`);
      await pause(retryInterval);
    }
  }
}

async function start(operation, subject, device) {
  const begin = async signal => ({ ...await call(operation, subject, signal), time: Date.now() });
  const started = await begin();
  running.abort();
  running = new AbortController();
  trace.device = device;
  trace.node.hidden = stopButton.hidden = false;
  fill(log);
  follow(begin, started, running.signal);
}

export const traceTopic = name => start('start-trace', name, null);

export const traceDevice = name => start('start-device-trace', name, name);
