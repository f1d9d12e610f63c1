/** @import { ColumnKind, Role } from '../protocol.js' */

/** @type {[ColumnKind, string][]} The kinds that a column can be given. */
export const KINDS = [
  ['scale', 'Ordered scale'],
  ['categories', 'Categories'],
  ['number', 'Number'],
  ['text', 'Free text'],
];

/** @type {[ColumnKind, string][]} These are found in a file, and cannot be chosen. */
export const FOUND_KINDS = [
  ['multiple', 'Select all'],
  ['ranking', 'Ranking'],
];

/** @type {[Role, string, string][]} Each with its label and its meaning. */
export const ROLES = [
  ['bank', 'Adaptive', 'In the bank: asked of some, and predicted for the rest.'],
  ['always', 'Ask everyone', 'In the bank, but asked of everyone.'],
  ['covariate', 'Background', 'Asked first, and used to choose questions. Good for age or region.'],
  ['before', 'Ask first', 'Asked of everyone at the start, outside the model.'],
  ['after', 'Ask last', 'Asked of everyone at the end, outside the model.'],
  ['parameter', 'From the link', 'Not asked. Its value comes in the survey’s address.'],
  ['participant_id', 'Respondent id', 'Comes in the address, and tells respondents apart.'],
  ['left_out', 'Leave out', 'No part of the survey.'],
];

/** @type {[Role, string][]} */
export const ROLE_OPTIONS = ROLES.map(([role, label]) => [role, label]);
