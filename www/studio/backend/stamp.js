/** A name that nothing else has. `randomUUID` would need HTTPS. */
export const newStamp = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
