// The server's settings, as last seen.

import { keep, patience, recall, request } from './session.js';

export const config = { app_root: '/', disallowed_topics: ['login', 'signup'], messageSizeLimit: 4096, ...recall('config') };

// loadConfig waits only briefly if there is an earlier one to start with.
export async function loadConfig() {
  const response = await request('GET', '/v1/config', { authorization: null, patience: recall('config') ? 2000 : patience });
  const messageSizeLimit = Number(response.headers.get('X-Message-Size-Limit')) || config.messageSizeLimit;
  keep('config', Object.assign(config, await response.json(), { messageSizeLimit }));
}
