// Improves forms that also work without it: uploads show their progress, and keep their files when turned back.

// A training folder holds gigabytes that scoring never reads.
const TRAINING_STATE = /(^|\/)(\.git\/|(optimizer|scheduler|scaler)\.(pt|bin)$|rng_state[^/]*\.pth$|training_args\.bin$)/;
const OTHER_WEIGHTS = /(^|\/)(pytorch_model[^/]*\.bin|tf_model\.h5|flax_model\.msgpack|rust_model\.ot)$/;

// A form that is answered with a download, or stopped, leaves its page in place and must work again.
const RESEND_MS = 10_000;

/** @param {File} file */
const pathOf = (file) => file.webkitRelativePath || file.name;

/** @param {File} file */
const folderOf = (file) => pathOf(file).slice(0, -file.name.length);

/** @param {number} bytes */
const megabytes = (bytes) => `${(bytes / 1e6).toLocaleString("en", { maximumFractionDigits: 1 })} MB`;

/**
 * @param {HTMLFormElement} form
 * @returns {File[]}
 */
function filesToSend(form) {
  const files = [...form.querySelectorAll("input")].flatMap((input) => [...(input.files ?? [])]);
  if (!form.hasAttribute("data-model")) return files;
  const withSafetensors = new Set(files.filter((file) => file.name.endsWith(".safetensors")).map(folderOf));
  return files.filter((file) =>
    !TRAINING_STATE.test(pathOf(file)) && !(OTHER_WEIGHTS.test(pathOf(file)) && withSafetensors.has(folderOf(file))));
}

/** @param {HTMLFormElement} form */
function upload(form) {
  const error = /** @type {HTMLElement} */ (form.querySelector("[data-error]"));
  const meter = /** @type {HTMLElement} */ (form.querySelector("[data-upload-progress]"));
  const bar = /** @type {HTMLProgressElement} */ (meter.querySelector("progress"));
  const caption = /** @type {HTMLElement} */ (meter.querySelector("span"));
  const button = /** @type {HTMLButtonElement} */ (form.querySelector("button"));

  /** @param {boolean} busy */
  const setBusy = (busy) => {
    button.disabled = busy;
    meter.hidden = !busy;
  };
  /** @param {string} message */
  const turnBack = (message) => {
    setBusy(false);
    error.textContent = message;
    error.hidden = false;
    error.scrollIntoView({ block: "nearest" });
  };

  const files = filesToSend(form);
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const limit = Number(form.getAttribute("data-max-bytes"));
  if (size > limit) {
    turnBack(`The upload has ${megabytes(size)}, and the limit is ${megabytes(limit)}: start the server with a larger --max-upload.`);
    return;
  }
  const body = new FormData(form);
  body.delete("file");
  for (const file of files) body.append("file", file, pathOf(file));

  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.setRequestHeader("Accept", "application/json");
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => {
    bar.value = loaded / total;
    caption.textContent = `Uploading: ${megabytes(loaded)} of ${megabytes(total)}`;
  };
  request.upload.onload = () => {
    bar.removeAttribute("value");
    caption.textContent = "Reading";
  };
  request.onerror = () => turnBack("The upload did not reach the server. Check that it is running and that the file has not changed, then try again.");
  request.onload = () => {
    if (!request.response?.location) {
      turnBack(request.response?.detail ?? `The server answered with status ${request.status}.`);
      return;
    }
    addEventListener("pageshow", () => setBusy(false), { once: true }); // for the Back button
    location.assign(request.response.location);
  };
  error.hidden = true;
  setBusy(true);
  request.send(body);
}

/** @param {HTMLFormElement} form */
function countRuns(form) {
  const ticked = new FormData(form);
  const runs = ticked.getAll("model").length * ticked.getAll("dataset").length;
  const button = /** @type {HTMLButtonElement} */ (form.querySelector("button"));
  button.textContent = runs > 1 ? `Start ${runs} runs` : "Start the run";
}

for (const form of document.forms) {
  // Not form.dataset, which a field named "dataset" hides.
  if (form.hasAttribute("data-max-bytes")) {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      upload(form);
    });
  }
  if (form.hasAttribute("data-grid")) {
    form.addEventListener("change", () => countRuns(form));
    countRuns(form);
  }
}

// A double click sends a form once. This listens on the window, so that a script that sends a form itself comes first.
/** @type {{button: EventTarget | null, at: number} | undefined} */
let sent;
addEventListener("submit", (event) => {
  const { target, submitter, timeStamp } = event;
  const method = submitter?.getAttribute("formmethod") ?? /** @type {Element} */ (target).getAttribute("method");
  if (event.defaultPrevented || method !== "post") return;
  const button = submitter ?? target;
  if (sent?.button === button && timeStamp - sent.at < RESEND_MS) event.preventDefault();
  else sent = { button, at: timeStamp };
});
addEventListener("pageshow", () => (sent = undefined));
