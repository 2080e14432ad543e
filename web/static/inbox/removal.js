// Removes messages from this browser, and offers to undo that.

import { button } from '../shared/buttons.js';
import { count } from '../shared/format.js';
import { toast } from '../shared/frame.js';
import { queueMarks } from './account.js';
import { remove, restore } from './messages.js';

let removed = [];

const undo = button('Undo', () => {
  restore(removed);
  toast('');
});

// removeWithUndo adds to what is to be undone for as long as the offer stands.
export function removeWithUndo(messages) {
  removed = [...(undo.isConnected ? removed : []), ...remove(messages)];
  queueMarks(messages.filter(m => !m.read));
  toast(`${count(removed.length, 'message')} removed`, undo);
}
