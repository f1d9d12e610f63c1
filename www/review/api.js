// The collector's routes for crowd items, and what they return.

import { callAdmin } from '../researcher/admin.js';

/**
 * @typedef {'pending' | 'active' | 'retired' | 'replaced'} ItemState
 * @typedef {{ id: string, text: string, state: ItemState, origin: string, reason: string, successor: string | null }} Wording
 * @typedef {Wording & { suggested: number, answer: string | null }} CrowdItem
 * @typedef {{ text: string, verdict: string, reason: string, item: string | null }} Submission
 * @typedef {{ action: string, item?: string, text?: string, into?: string }} Decision
 */

/**
 * @typedef {object} Overview
 * @property {'review' | 'auto'} admit
 * @property {number} top
 * @property {number[]} codes
 * @property {string} text The question asked about each item.
 * @property {{ id: string, text: string }[]} open
 * @property {string | null} prompt Only with a chat model.
 * @property {boolean} loading
 * @property {string[]} outages
 * @property {number} queued
 * @property {CrowdItem[]} items
 * @property {Submission[]} answers The newest.
 */

/**
 * @typedef {object} Estimate
 * @property {number | null} rank
 * @property {number} score
 * @property {number | null} top_chance
 * @property {number} ratings
 * @property {number | null} mean
 * @property {number | null} low
 * @property {number | null} high
 */

/**
 * @param {string} path
 * @param {unknown} [body] Makes it a POST.
 */
export async function askCrowd(path, body) {
  return (await callAdmin(`crowd${path}`, body ? { method: 'POST', body: JSON.stringify(body) } : {})).json();
}

/** @type {{ [verdict: string]: string }} */
export const VERDICTS = {
  queued: 'Queued',
  new: 'New item',
  held: 'Held for review',
  same: 'Joined an item',
  rejected: 'No item',
};
