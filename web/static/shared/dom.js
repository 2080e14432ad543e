// Builds DOM nodes. A string always becomes text, never markup.

const present = children => children.flat(Infinity).filter(child => child || child === 0);

function dress(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node.addEventListener(name.slice(2), value);
    else if (value === true) node.setAttribute(name, '');
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

// el('p.note', {id: 'a'}, 'text') is <p class="note" id="a">text</p>.
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split('.');
  return dress(document.createElement(tag), { class: classes.join(' ') || null, ...attributes }, children);
}

export const svg = (tag, attributes = {}, ...children) =>
  dress(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export const fill = (node, ...children) => node.replaceChildren(...present(children));

// say leaves unchanged text alone, so that a screen reader does not repeat it.
export function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
