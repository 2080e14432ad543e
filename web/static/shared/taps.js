// The first tap of a double tap can remove its button. The second must not press what has taken its place.

const doubleTapTime = 400;
const doubleTapReach = 30;

export function ignoreStrayTaps() {
  let byMouse = true;
  let last;

  addEventListener('pointerdown', ({ pointerType }) => { byMouse = pointerType === 'mouse'; }, { capture: true });

  // A mouse's clicks are counted for us, as the user has set it up. A finger's are not in every browser.
  const repeats = ({ detail, timeStamp, x, y }) =>
    (byMouse ? detail > 1 : timeStamp - last.timeStamp < doubleTapTime && Math.hypot(x - last.x, y - last.y) < doubleTapReach);

  addEventListener('click', event => {
    if (!event.detail) return; // it came from the keyboard
    const control = event.target.closest('button, a');
    const { timeStamp, x, y } = event;
    const stray = last && control && control !== last.control && repeats(event);
    last = { control: stray ? last.control : control, timeStamp, x, y };
    if (!stray) return;
    event.preventDefault();
    event.stopPropagation();
  }, { capture: true });
}
