// The dialog with what can be done to a topic.

import { button } from '../shared/buttons.js';
import { dialog, prompt } from '../shared/dialogs.js';
import { el } from '../shared/dom.js';
import { count } from '../shared/format.js';
import { field, input } from '../shared/forms.js';
import { toast } from '../shared/frame.js';
import { row } from '../shared/panels.js';
import { explainDenial } from './login.js';
import { messagesOf } from './messages.js';
import { removeWithUndo } from './removal.js';
import { askToReserve, describeReservation, mayReserve } from './reservations.js';
import { nameOf, state } from './state.js';
import { fetchAgain } from './stream.js';
import { rename, setMuted } from './topics.js';

const askForName = topic => prompt(`Rename ${topic}`, { action: 'Rename' },
  field('Name', input('name', { value: state.names.get(topic), placeholder: topic, required: false, maxlength: 64 }), 'Only you see it. Senders still use the topic.'),
  ({ name }) => rename(topic, name));

async function fetchAndTell(topic) {
  toast('Fetching…');
  const added = await fetchAgain(topic).catch(explainDenial('read'));
  toast(added ? `${count(added, 'message')} fetched again` : 'The server has no other messages');
}

export const showOptions = topic => dialog(nameOf(topic), close => {
  const option = (title, detail, label, act) => row(title, detail, button(label, () => {
    close();
    return act();
  }));
  const muted = state.muted.includes(topic);
  const messages = messagesOf(topic);
  return el('ul.rows', {},
    state.topics.includes(topic) && [
      option('Name', state.names.has(topic) ? `Your name for ${topic}` : 'Give it one of your own', 'Rename…', () => askForName(topic)),
      option(muted ? 'Muted in this browser' : 'Not muted', 'A muted topic makes no sound or notification, and is left out of the unread total',
        muted ? 'Unmute' : 'Mute', () => setMuted(topic, !muted)),
    ],
    mayReserve(topic) && option('Reservation', describeReservation(topic), 'Reserve…', () => askToReserve(topic)),
    option('On the server', 'Get back what was removed or pushed out, if it is still stored', 'Fetch again', () => fetchAndTell(topic)),
    messages.length > 0 && option('In this browser', count(messages.length, 'message'), 'Clear', () => removeWithUndo(messages)));
});
