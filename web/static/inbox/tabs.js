// A browser allows few connections to one host. So a hidden tab holds a stream
// only if no tab is visible, and it is the one that was used last.

import { save } from './saving.js';
import { isResting, rest, wake } from './stream.js';

export function shareWithOtherTabs() {
  const tabs = new BroadcastChannel('tacet');
  let lastUsed = Math.random(); // which settles a tie between tabs that were never shown
  let gone = false;

  const rank = () => (document.hidden ? lastUsed : Infinity);

  function claim() {
    wake();
    tabs.postMessage(rank());
  }

  tabs.onmessage = ({ data }) => {
    if (gone) return;
    if (data === 'gone') claim();
    else if (data > rank()) rest();
    else if (data < rank() && !isResting()) tabs.postMessage(rank());
  };

  document.addEventListener('visibilitychange', () => {
    if (gone) return;
    lastUsed = Date.now();
    save();
    claim();
  });

  // A page that is kept for the back button would keep its socket.
  addEventListener('pagehide', () => {
    if (!isResting()) tabs.postMessage('gone');
    gone = true;
    rest();
  });
  addEventListener('pageshow', ({ persisted }) => persisted && location.reload()); // it has not heard what the others did

  claim();
}
