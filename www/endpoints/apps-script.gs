// Stores askfew records in a Google Sheet, one row for each revision. Nothing can be read through it.
//
// 1. In a new Sheet, choose Extensions > Apps Script, and paste this in place of the code there.
// 2. Choose Deploy > New deployment > Web app. Execute as: Me. Who has access: Anyone.
// 3. Put the web app's address in survey.toml, as the endpoint's `url`.
// 4. Afterwards, download the "askfew" tab as CSV, and run `askfew import STUDY FILE`.

/** @OnlyCurrentDoc */

const PARTS = 20;

/* exported doPost */
function doPost(event) {
  const reply = (value) =>
    ContentService.createTextOutput(JSON.stringify(value)).setMimeType(ContentService.MimeType.JSON);
  let record;
  try {
    record = JSON.parse(event.postData.contents);
  } catch (error) {
    return reply({ refused: true, error: String(error) });
  }
  if (
    !record ||
    !/^[0-9a-f]{32}$/.test(record.id) ||
    !Number.isInteger(record.revision) ||
    !Array.isArray(record.log)
  ) {
    return reply({ refused: true, error: 'This is not a record.' });
  }
  // A cell holds 50,000 characters. Plain ASCII, cut before a letter, survives every export.
  const json = JSON.stringify(record).replace(
    /[^ -~]/g,
    (one) => '\\u' + one.charCodeAt(0).toString(16).padStart(4, '0'),
  );
  const parts = json.match(/.{0,44999}\S(?=[a-z]|$)|.{1,45000}/g);
  if (parts.length > PARTS) return reply({ refused: true, error: 'This record is too long.' });

  const lock = LockService.getScriptLock();
  if (!lock.tryLock(25000)) return reply({ error: 'The sheet is busy.' });
  try {
    const book = SpreadsheetApp.getActiveSpreadsheet();
    const sheet = book.getSheetByName('askfew') || book.insertSheet('askfew');
    if (sheet.getLastRow() === 0) {
      sheet.appendRow([
        'received',
        'id',
        'revision',
        'finished',
        ...Array.from({ length: PARTS }, (_, part) => 'askfew_' + (part + 1)),
      ]);
    }
    // The apostrophe keeps text from being read as a formula or a number.
    const text = (value) => "'" + value;
    sheet.appendRow([new Date(), text(record.id), record.revision, record.finished === true, ...parts.map(text)]);
    SpreadsheetApp.flush();
  } finally {
    lock.releaseLock();
  }
  return reply({ stored: true });
}
