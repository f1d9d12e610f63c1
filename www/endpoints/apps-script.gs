// Stores askfew records in a Google Sheet, one row for each revision. Nothing can be read through it.
//
// 1. In a new Sheet, choose Extensions > Apps Script, and paste this in place of the code there.
// 2. Save it, choose setUp in the toolbar, press Run, and allow what Google asks.
// 3. Choose Deploy > New deployment > Web app. Execute as: Me. Who has access: Anyone.
// 4. Put the web app's address in survey.toml, as the endpoint's `url`.
// 5. Afterwards, download the "askfew" tab as CSV, and run `askfew import STUDY FILE`.

/* exported setUp, doPost */

// A cell holds 50,000 characters, so a record is spread over this many.
const PARTS = 20;
const LOCK_WAIT_MS = 25000;

// A web app cannot ask which Sheet its script belongs to. A run from the editor can, and notes the answer.
function setUp() {
  PropertiesService.getScriptProperties().setProperty('sheet', SpreadsheetApp.getActiveSpreadsheet().getId());
}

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
  // Plain ASCII, cut before a letter, survives every export.
  const json = JSON.stringify(record).replace(
    /[^ -~]/g,
    (one) => '\\u' + one.charCodeAt(0).toString(16).padStart(4, '0'),
  );
  const parts = json.match(/.{0,44999}\S(?=[a-z]|$)|.{1,45000}/g);
  if (parts.length > PARTS) return reply({ refused: true, error: 'This record is too long.' });

  const sheetId = PropertiesService.getScriptProperties().getProperty('sheet');
  if (!sheetId) return reply({ error: 'Run setUp once in the Apps Script editor.' });
  const lock = LockService.getScriptLock();
  if (!lock.tryLock(LOCK_WAIT_MS)) return reply({ error: 'The sheet is busy.' });
  try {
    const book = SpreadsheetApp.openById(sheetId);
    const sheet = book.getSheetByName('askfew') || book.insertSheet('askfew');
    if (sheet.getLastRow() === 0) {
      sheet.appendRow([
        'received',
        'id',
        'revision',
        'finished',
        ...[...Array(PARTS)].map((_, part) => 'askfew_' + (part + 1)),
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
