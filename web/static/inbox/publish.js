// The dialog that sends a message.

import { prompt } from '../shared/dialogs.js';
import { el } from '../shared/dom.js';
import { field, input, select, splitList, topicInput } from '../shared/forms.js';
import { toast } from '../shared/frame.js';
import { base64 } from '../shared/http.js';
import { priorities } from './card.js';
import { api, request } from './session.js';
import { state } from './state.js';
import { explainDenial } from './topics.js';

// upload puts the message into headers, as encoded words, and not into a URL that a proxy logs.
function upload(file, { topic, tags, ...fields }) {
  const headers = Object.entries({ ...fields, tags: tags.join(), filename: file.name })
    .filter(([, value]) => value).map(([name, value]) => [`X-${name}`, `=?UTF-8?B?${base64(`${value}`)}?=`]);
  return request('PUT', `/${topic}`, { body: file, headers: Object.fromEntries(headers) });
}

function sendOnControlEnter(event) {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.target.form.requestSubmit();
}

export function askToPublish(chosen = state.topics[0]) {
  prompt('Publish', { action: 'Send' }, [
    el('div.pair', {}, field('Topic', topicInput(chosen)), field('Priority', select('priority', priorities, '3'))),
    field('Title', input('title', { required: false, autocapitalize: 'sentences' })),
    field('Message', el('textarea', { name: 'message', rows: 4, autofocus: Boolean(chosen), onkeydown: sendOnControlEnter })),
    el('label.check', {}, el('input', { type: 'checkbox', name: 'markdown' }), 'Format as Markdown'),
    field('Tags', input('tags', { required: false, placeholder: 'tada, backups' }), 'A tag that names an emoji is shown as one.'),
    field('Attachment', el('input', { type: 'file', name: 'file' })),
  ], async ({ file, priority, tags, markdown, ...texts }) => {
    const message = { ...texts, priority: Number(priority), tags: splitList(tags), markdown: Boolean(markdown) };
    await (file.name ? upload(file, message) : api('POST', '/', message)).catch(explainDenial('write to'));
    toast(`Sent to ${message.topic}`);
  });
}
