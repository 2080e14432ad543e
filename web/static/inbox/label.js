// Names a login, so that it can be told from the others in the list of tokens.

// Each browser also claims to be some that come after it here, and so does each system.
const browsers = { Edge: /Edg/, Opera: /OPR/, 'Samsung Internet': /SamsungBrowser/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ };
const systems = { Android: /Android/, iOS: /iPhone|iPad/, ChromeOS: /CrOS/, Windows: /Windows/, macOS: /Mac/, Linux: /Linux/ };

const first = patterns => Object.keys(patterns).find(name => patterns[name].test(navigator.userAgent));

export function loginLabel() {
  const since = new Date().toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' });
  return `${[first(browsers) ?? 'A browser', first(systems)].filter(Boolean).join(' on ')}, ${since}`;
}
