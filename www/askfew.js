// The <askfew-survey> element. Loading this file registers it.

import { defineSurveyElement } from './page/element.js';

defineSurveyElement();
