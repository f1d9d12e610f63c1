// Numbers as people type them: with a decimal comma, grouped thousands, or Arabic or full-width digits.

/** Such as 45,000, which is forty-five in half of the world. */
const ONE_GROUP = /^([-+]?[1-9]\d{0,2})([.,])(\d{3})$/;
/** Thousands, or India's lakhs, with one mark between them and perhaps the other before the decimals. */
const GROUPED = /^[-+]?[1-9]\d{0,2}([.,])(\d{2,3}\1)*\d{3}((?!\1)[.,]\d*)?$/;

/** @param {string} language */
function decimalMark(language) {
  try {
    return (0.5).toLocaleString(language).includes(',') ? ',' : '.';
  } catch {
    return '.';
  }
}

/**
 * @param {string} typed
 * @param {string[]} languages The survey's and the browser's.
 * @returns {number | { whole: string, fraction: string }} NaN if it is no number. If it could be either of two,
 *   a way to type each that leaves no doubt.
 */
export function readNumber(typed, languages) {
  let text = typed
    .normalize('NFKC')
    .replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (digit) => String(digit.charCodeAt(0) % 16))
    .replace(/(^[-+\u2212])\s|[\s\u066c](?=\d{3}(\D|$))/g, '$1')
    .replace('\u2212', '-');
  const [, units, mark, digits] = ONE_GROUP.exec(text) ?? [];
  const votes = mark ? languages.filter((language) => decimalMark(language) === mark).length : 0;
  if (votes === 0) {
    const groupMark = GROUPED.exec(text)?.[1];
    if (groupMark) text = text.replaceAll(groupMark, '');
  } else if (votes < languages.length || digits === '000' || /^es\b/.test(languages[0])) {
    // Nobody writes three zeros as decimals, and Spanish speakers differ by country, whatever their browser says.
    const fraction = digits.endsWith('0') ? `${mark}${digits}`.replace(/[.,]?0+$/, '') : `${mark}${digits}0`;
    return { whole: units + digits, fraction: units + fraction };
  }
  text = text.replace(/[,\u066b]/, '.');
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN;
}

/**
 * A number in a form that `readNumber` can take in only one way.
 * @param {number} number
 * @param {string} language
 */
export function writeNumber(number, language) {
  const text = String(number).replace('.', decimalMark(language));
  return ONE_GROUP.test(text) ? `${text}0` : text;
}
