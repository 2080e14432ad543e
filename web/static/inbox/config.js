// The server's settings, as last seen.

import { ask } from '../shared/http.js';
import { keep, recall } from './session.js';

export const config = { app_root: '/', disallowed_topics: ['login', 'signup'], ...recall('config') };

export async function loadConfig() {
  keep('config', Object.assign(config, await ask('GET', '/v1/config')));
}
