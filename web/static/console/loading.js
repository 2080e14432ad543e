// Loads what a view shows, and says in the banner when that fails.

import { say } from '../shared/dom.js';
import { frame } from '../shared/frame.js';

export async function refresh(signal, load) {
  const problem = await load().then(() => '', error => `${error.message}. What is shown may be out of date.`);
  if (!signal.aborted) say(frame.banner, problem);
}

// repeat loads until the signal is aborted, and spares the server while the tab is hidden.
export async function repeat(interval, signal, load) {
  while (!signal.aborted) {
    if (!document.hidden) await refresh(signal, load);
    await new Promise(resolve => setTimeout(resolve, interval));
  }
}
