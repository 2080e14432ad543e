// The browser's IndexedDB, which holds the records of messages, and how far the stream has been read.

const name = 'tacet';
const stores = ['records', 'progress'];
const patience = 10_000;

let database;

const resultOf = request => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
  setTimeout(() => reject(new Error('The database did not answer')), patience);
});

// openDatabase returns all that is kept.
export async function openDatabase() {
  const opening = indexedDB.open(name, 1);
  opening.onupgradeneeded = () => {
    opening.result.createObjectStore('records', { keyPath: 'id' });
    opening.result.createObjectStore('progress');
  };
  const opened = await resultOf(opening);
  const reading = opened.transaction(stores);
  const [records, progress] = await Promise.all([reading.objectStore('records').getAll(), reading.objectStore('progress').get('stream')].map(resultOf));
  database = opened;
  database.onversionchange = close; // another window is logging out
  return { records, progress };
}

function close() {
  database?.close();
  database = null;
}

// write keeps all of its changes or none, so that records and progress always agree.
export async function write(records, erasedIDs, progress) {
  if (!database) return;
  const writing = database.transaction(stores, 'readwrite');
  const store = writing.objectStore('records');
  for (const id of erasedIDs) store.delete(id);
  for (const record of records) store.put(record);
  if (progress) writing.objectStore('progress').put(progress, 'stream');
  writing.commit(); // also if the page is about to go
  await new Promise((resolve, reject) => {
    writing.oncomplete = resolve;
    writing.onabort = () => reject(writing.error);
  });
}

export async function eraseDatabase() {
  close();
  await resultOf(indexedDB.deleteDatabase(name)).catch(() => {}); // the next visit erases what belongs to no topic
}
