/**
 * An environment variable that the server cannot do without.
 * @param {string} name
 */
export function setting(name) {
  const value = process.env[name];
  if (value === undefined) throw new Error(`Set the environment variable ${name}.`);
  return value;
}

const credentials = `${setting("AUTH_USER")}:${setting("AUTH_PASSWORD")}`;

/** The header that clients must send, and that peers are sent. */
export const AUTHORIZATION = `Basic ${Buffer.from(credentials).toString("base64")}`;
