// Times and amounts, in the reader's locale.

const clock = new Intl.DateTimeFormat([], { timeStyle: 'short' });
const dayAndClock = new Intl.DateTimeFormat([], { day: 'numeric', month: 'short', hour: 'numeric', minute: '2-digit' });
const calendar = new Intl.DateTimeFormat([], { dateStyle: 'medium' });
const digits = new Intl.NumberFormat([], { maximumSignificantDigits: 3, maximumFractionDigits: 0, roundingPriority: 'morePrecision' });

export const moment = date => (date.toDateString() === new Date().toDateString() ? clock : dayAndClock).format(date);

export const day = date => calendar.format(date);

export const number = n => digits.format(n);

export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;

export function size(bytes) {
  if (bytes < 1024) return count(bytes, 'byte');
  const power = Math.min(3, Math.floor(Math.log2(bytes) / 10));
  return `${number(bytes / 1024 ** power)} ${['KiB', 'MiB', 'GiB'][power - 1]}`;
}

export function span(milliseconds) {
  const seconds = Math.max(0, milliseconds / 1000);
  const [unit, length] = [['day', 86400], ['hour', 3600], ['minute', 60]].find(([, length]) => seconds >= length) ?? ['second', 1];
  return count(Math.floor(seconds / length), unit);
}
