// The page: it sends what is typed to the worker, and shows the reply.
import { createEditor, markErrors, setText } from "./editor.js";
import { decodeLink, encodeLink } from "./link.js";
import type { Launch, NumberType, Reply, Request, View } from "./messages.js";

const TYPING_PAUSE_MS = 150;
const examples = import.meta.glob<string>("./examples/*", {
  query: "?raw",
  import: "default",
  eager: true,
});

function find<Found extends HTMLElement = HTMLElement>(
  selector: string,
  root: ParentNode = document,
): Found {
  const found = root.querySelector<Found>(selector);
  if (!found) throw new Error(`the page lacks ${selector}`);
  return found;
}

const tabs = document.querySelectorAll<HTMLElement>("[role=tab]");
const picker = find<HTMLSelectElement>("#examples");
const target = find<HTMLSelectElement>("#target");
const chooser = find<HTMLInputElement>("#file");
const picture = find<HTMLImageElement>("#graph img");
const output = createEditor(find("#output"), "Output");
const input = createEditor(find("#input"), "Input", () => {
  clearTimeout(timer);
  timer = setTimeout(() => ask(), TYPING_PAUSE_MS);
});

let view: View = "assembly";
let timer: ReturnType<typeof setTimeout> | undefined;
let binary: Reply["binary"];
let worker: Worker | undefined;
let isLoaded = false;
let pending: Request | undefined;

/** A worker that is still busy with an older request is replaced. */
function ask(details: Partial<Request> = {}): void {
  clearTimeout(timer);
  if (!worker || (pending && isLoaded)) startWorker();
  pending = {
    source: input.state.doc.toString(),
    targetEnv: target.value || undefined,
    view,
    ...details,
  };
  document.body.ariaBusy = "true";
  if (isLoaded) worker?.postMessage(pending);
}

function startWorker(): void {
  worker?.terminate();
  isLoaded = false;
  worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  worker.onerror = () => showStatus("sprig could not be loaded in this browser.", true);
  worker.onmessage = ({ data }: MessageEvent<Reply | null>) => {
    isLoaded = true;
    if (!data) return worker?.postMessage(pending);
    pending = undefined;
    show(data);
    document.body.ariaBusy = "false";
  };
}

function showStatus(text: string, isBad: boolean): void {
  find("#status").textContent = text;
  find("#status").classList.toggle("bad", isBad);
}

function show(reply: Reply): void {
  if (reply.source !== undefined) {
    setText(input, reply.source);
    clearTimeout(timer);
  }
  binary = reply.binary;
  showStatus(reply.status, !binary);
  markErrors(input, reply.diagnostics);
  find<HTMLButtonElement>("#download").disabled = !binary;
  find("[aria-label=Output]").classList.toggle("stale", !binary);
  if (!binary) return;
  setText(output, reply.text ?? "");
  find("#summary").textContent = reply.summary ?? "";
  find("#summary").hidden = !reply.summary;
  find("#launch").hidden = view !== "run";
  find("#output").hidden = Boolean(reply.svg);
  find("#graph").hidden = !reply.svg;
  if (reply.parameters) showParameters(reply.parameters);
  // As an image, nothing in the graph can act on the page.
  URL.revokeObjectURL(picture.src);
  if (reply.svg)
    picture.src = URL.createObjectURL(new Blob([reply.svg], { type: "image/svg+xml" }));
}

function argumentRows(): HTMLElement[] {
  return [...find("#arguments").querySelectorAll("label")];
}

/** A row keeps its numbers as long as the kernel has a parameter of its name. */
function showParameters(parameters: NonNullable<Reply["parameters"]>): void {
  const old = new Map(argumentRows().map((row) => [find("span", row).textContent, row]));
  const rows = parameters.map(({ name, type }) => {
    const kept = old.get(name);
    old.delete(name);
    if (kept) return kept;
    const row = document.importNode(
      find("label", find<HTMLTemplateElement>("#argument").content),
      true,
    );
    find("span", row).textContent = name;
    find<HTMLSelectElement>("select", row).value = type;
    find<HTMLInputElement>("input", row).value = "1, 2, 3, 4";
    return row;
  });
  find("#arguments").replaceChildren(...rows);
}

function launchSettings(): Launch {
  return {
    groups: find<HTMLInputElement>("#groups").value.split(",").map(Number),
    buffers: argumentRows().map((row) => ({
      name: find("span", row).textContent,
      type: find<HTMLSelectElement>("select", row).value as NumberType,
      numbers: find<HTMLInputElement>("input", row).value,
    })),
  };
}

function selectView(chosen: View): void {
  view = chosen;
  for (const tab of tabs) tab.ariaSelected = String(tab.dataset.view === view);
  ask();
}

async function open(file: File | undefined): Promise<void> {
  if (file) ask({ source: await file.arrayBuffer() });
  picker.value = chooser.value = "";
}

function download(): void {
  const address = URL.createObjectURL(new Blob(binary ? [binary] : []));
  Object.assign(document.createElement("a"), { href: address, download: "module.spv" }).click();
  URL.revokeObjectURL(address);
}

async function share(): Promise<void> {
  const code = await encodeLink(input.state.doc.toString());
  history.replaceState(null, "", `#${new URLSearchParams({ view, target: target.value, code })}`);
  const isCopied = await navigator.clipboard?.writeText(location.href).then(
    () => true,
    () => false,
  );
  showStatus(isCopied ? "The link is copied." : "The link is in the address bar.", false);
}

async function followLink(): Promise<void> {
  const settings = new URLSearchParams(location.hash.slice(1));
  const code = settings.get("code");
  picker.selectedIndex = code ? 0 : 1;
  target.value = settings.get("target") ?? "";
  setText(
    input,
    code
      ? await decodeLink(code).catch(() => "// This link is damaged, or was cut short.\n")
      : (examples[picker.value] ?? ""),
  );
  const tab = [...tabs].find(({ dataset }) => dataset.view === settings.get("view"));
  selectView((tab?.dataset.view ?? view) as View);
}

for (const path of Object.keys(examples))
  picker.add(new Option(path.replace("./examples/", ""), path));
for (const tab of tabs) tab.onclick = () => selectView(tab.dataset.view as View);
picker.onchange = () => {
  setText(input, examples[picker.value] ?? "");
  ask();
};
target.onchange = () => ask();
chooser.onchange = () => open(chooser.files?.[0]);
find("#open").onclick = () => chooser.click();
find("#download").onclick = download;
find("#share").onclick = share;
find("#launch").onsubmit = (event) => {
  event.preventDefault();
  ask({ launch: launchSettings() });
};
// These come ahead of the editor's own handlers, which would paste a binary as text.
addEventListener("dragover", (event) => event.preventDefault(), true);
addEventListener(
  "drop",
  (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    event.stopPropagation();
    void open(file);
  },
  true,
);
addEventListener("hashchange", () => void followLink());
await followLink();
