// The collector's routes for crowd items, and what they return.

import { messageOf, sentence } from '../../ui/format.js';
import { askCollector } from '../live.js';

/**
 * @typedef {'pending' | 'active' | 'retired' | 'replaced'} ItemState
 * @typedef {{ id: string, text: string, state: ItemState, origin: string, reason: string, successor: string | null }} Wording
 * @typedef {Wording & { suggested: number, typical: string[] }} CrowdItem
 * @typedef {{ text: string, verdict: string, reason: string, items: string[] }} Submission
 * @typedef {{ action: string, item?: string, text?: string, into?: string, answers?: string[] }} Decision
 * @typedef {(decision: Decision) => Promise<string>} Decide Resolves to why it was not saved, or to ''.
 */

/**
 * @typedef {object} Overview
 * @property {'review' | 'auto'} admit
 * @property {'topic' | 'claim'} mode
 * @property {number} top
 * @property {number[]} codes
 * @property {string} text The question asked about each item.
 * @property {{ id: string, text: string }[]} open
 * @property {string | null} prompt Only with a chat model.
 * @property {boolean} loading
 * @property {string[]} outages
 * @property {number} queued
 * @property {CrowdItem[]} items The most suggested first.
 * @property {Submission[]} answers The newest.
 */

/**
 * @typedef {object} Estimate
 * @property {number | null} rank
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
export const askCrowd = (path, body) => askCollector(`crowd${path}`, body ? 'POST' : 'GET', body);

/** @param {unknown} error */
export const reasonFor = (error) => sentence(messageOf(error));

/** @type {{ [verdict: string]: string }} */
export const VERDICTS = {
  queued: 'Queued',
  new: 'New item',
  held: 'Held for review',
  same: 'Joined an item',
  rejected: 'No item',
};
