// The console: a login, and then the view that the URL's fragment names.

import { button } from '../shared/buttons.js';
import { el, fill } from '../shared/dom.js';
import { form } from '../shared/forms.js';
import { arrive, brand, frame, mount, show } from '../shared/frame.js';
import { gate, loginFields } from '../shared/gate.js';
import { icon } from '../shared/icons.js';
import { access } from './access.js';
import { login, logIn, logOut } from './api.js';
import { audit } from './audit.js';
import { devices } from './devices.js';
import { diagnosis } from './diagnosis.js';
import { overview } from './overview.js';
import { privacy } from './privacy.js';

// A view is given a signal that ends its work, and what follows a slash in the fragment. It returns its node, and perhaps tools.
const places = [
  { hash: '#overview', title: 'Overview', mark: 'pulse', view: overview },
  { hash: '#devices', title: 'Devices', mark: 'phone', view: devices },
  { hash: '#access', title: 'Users and rules', mark: 'user', view: access },
  { hash: '#diagnosis', title: 'Diagnosis', mark: 'check', view: diagnosis },
  { hash: '#audit', title: 'Audit trail', mark: 'file', view: audit },
  { hash: '#privacy', title: 'Who learns what', mark: 'eye', view: privacy },
];

let leaving = new AbortController();

function open() {
  const [hash, subject] = location.hash.split('/');
  const here = places.find(place => place.hash === hash) ?? places[0];
  leaving.abort();
  const { signal } = leaving = new AbortController();
  fill(frame.places, places.map(place => el('a.item', { href: place.hash, 'aria-current': place === here && 'page' }, icon(place.mark), place.title)));
  show({ title: here.title, ...here.view(signal, subject) });
}

mount('Console', brand(el('small', {}, 'console')));
if (login) {
  fill(frame.account, button([icon('leave'), el('span', {}, `Log out ${login.user}`)], logOut, { kind: 'item' }));
  addEventListener('hashchange', () => {
    open();
    arrive();
  });
  open();
} else {
  show(gate('Log in as an admin', form({ action: 'Log in' }, loginFields(), logIn),
    el('p.soft', {}, 'No admin yet? Make the first one on the server:'), el('pre', {}, 'tacet user add --role=admin NAME')));
}
