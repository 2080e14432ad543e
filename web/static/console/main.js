// The console: a login, and then the view that the URL's fragment names.

import { button, form, toast } from '../shared/controls.js';
import { byID, el, fill, icon, say } from '../shared/dom.js';
import { loginFields } from '../shared/forms.js';
import { access } from './access.js';
import { logIn, login, logOut } from './api.js';
import { devices } from './devices.js';
import { diagnosis } from './diagnosis.js';
import { overview } from './overview.js';
import { privacy } from './privacy.js';

// A view is given a signal that ends its work. It returns its node, and perhaps tools and a promise of its data.
const places = [
  { hash: '#overview', title: 'Overview', mark: 'pulse', view: overview },
  { hash: '#devices', title: 'Devices', mark: 'phone', view: devices },
  { hash: '#access', title: 'Users and rules', mark: 'user', view: access },
  { hash: '#diagnosis', title: 'Diagnosis', mark: 'check', view: diagnosis },
  { hash: '#privacy', title: 'Who learns what', mark: 'eye', view: privacy },
];

let leaving = new AbortController();

function open() {
  const here = places.find(place => place.hash === location.hash) ?? places[0];
  leaving.abort();
  const { signal } = leaving = new AbortController();
  const { node, tools, ready } = here.view(signal);
  ready?.catch(error => signal.aborted || toast(error.message));
  fill(byID('places'), places.map(place => el('a.item', { href: place.hash, 'aria-current': place === here && 'page' }, icon(place.mark), place.title)));
  say(byID('title'), here.title);
  fill(byID('tools'), tools);
  fill(byID('view'), node);
}

if (login) {
  document.body.classList.remove('gated');
  fill(byID('menu'), icon('menu'));
  fill(byID('account'), button([icon('leave'), el('span', {}, `Log out ${login.user}`)], logOut, { kind: 'item' }));
  addEventListener('hashchange', () => {
    if (byID('nav').matches(':popover-open')) byID('nav').hidePopover();
    open();
    scrollTo(0, 0);
    byID('title').focus();
  });
  open();
} else {
  fill(byID('view'), el('div.gate', {},
    document.querySelector('.brand').cloneNode(true), el('h1', {}, 'Log in as an admin'), form({ action: 'Log in' }, loginFields(), logIn)));
}
