// Shows an image as large as the window allows.

import { button } from '../shared/buttons.js';
import { dialog } from '../shared/dialogs.js';
import { el } from '../shared/dom.js';

// enlargeable lays a button over a preview, which shows what large makes.
export const enlargeable = (preview, name, large) =>
  el('span.zoom', {}, preview, button(null, () => dialog(name, () => large()), { 'aria-label': `Enlarge ${name}` }));
