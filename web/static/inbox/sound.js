// The sound of a new message, and its settings.

import { button } from '../shared/buttons.js';
import { el } from '../shared/dom.js';
import { field, select } from '../shared/forms.js';
import { toast } from '../shared/frame.js';
import { section } from '../shared/panels.js';
import { api, keep, login } from './session.js';
import { changed, state } from './state.js';

const shortestPause = 2000;
const choices = [['', 'No messages'], ['5', 'Urgent ones'], ['4', 'High priority and above'], ['3', 'Normal priority and above'], ['2', 'Low priority and above'], ['1', 'All messages']];

let audio;
let lastPlayed = 0;

// The account may have the name of any of ntfy's sounds, which all mean this one.
const leastPriority = ({ sound = 'none', min_priority: least } = state.notification) => (sound === 'none' ? null : least || 1);

function play() {
  audio ??= new AudioContext();
  audio.resume();
  for (const [delay, frequency] of [[0, 880], [0.12, 1320]]) {
    const start = audio.currentTime + delay;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio, { gain: 0 })];
    volume.gain.setTargetAtTime(0.2, start, 0.005).setTargetAtTime(0, start + 0.03, 0.12);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.8);
  }
}

// A page may make no sound before it has been used. What it had tried to play would come late, and all at once.
export function chimeFor({ priority = 3 }) {
  if (!leastPriority() || priority < leastPriority() || Date.now() - lastPlayed < shortestPause) return;
  audio ??= new AudioContext();
  if (audio.state !== 'running' && !navigator.userActivation?.hasBeenActive) return;
  lastPlayed = Date.now();
  play();
}

// Safari starts audio only during a click.
addEventListener('click', () => leastPriority() && (audio ??= new AudioContext()).resume());

async function choose(least) {
  const notification = least ? { sound: 'ding', min_priority: Number(least) } : { sound: 'none' };
  if (login) await api('PATCH', '/v1/account/settings', { notification });
  state.notification = notification;
  keep('notification', notification);
}

export function soundPanel() {
  const choice = select('sound', choices);
  let saving = false;
  choice.addEventListener('change', async () => {
    saving = true;
    await choose(choice.value).catch(error => toast(error.message));
    saving = false;
    changed();
  });
  return {
    node: section('Sound', { about: 'While the inbox is open, except for muted topics.', action: button('Try it', play) }, el('div', {}, field('Play a sound for', choice))),
    update() {
      if (!saving) choice.value = leastPriority() ?? '';
    },
  };
}
