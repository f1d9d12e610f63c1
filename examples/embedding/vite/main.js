import 'askfew/element';

document.addEventListener('askfew:complete', (event) => {
  document.title = `${event.detail.log.length} questions answered`;
});
