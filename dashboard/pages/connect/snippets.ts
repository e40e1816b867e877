import type { Addresses } from "../../../shared/api/console.ts";
import { type DeviceKey, upTopic } from "../../../shared/protocol/topics.ts";

export interface Target extends DeviceKey {
  addresses: Addresses;
  /** Only for a shared console. */
  token?: string;
}

const BOARD = '{"cols":2,"cells":[2,0,0,4]}';

const connectOptions = ({ addresses, game, device, token }: Target): string =>
  `{\n  url: "${addresses.ws}",\n  game: "${game}",\n  device: "${device}",\n${token ? `  token: "${token}",\n` : ""}}`;

function mqttAddress({ addresses }: Target): { host: string; port: string; tls: boolean } {
  // Browsers split an address into host and port only if they know its scheme.
  const { hostname, port } = new URL(addresses.mqtt.replace(/^mqtts?/, "http"));
  return { host: hostname.replace(/[[\]]/g, ""), port, tls: addresses.mqtt.startsWith("mqtts") };
}

/** The console serves its own SDK as a package, so the two always match. */
const installSdk = ({ addresses }: Target): string => `npm install ${addresses.http}/sdk/playtwin.tgz`;

function mosquittoCommand(target: Target): string {
  const { host, port, tls } = mqttAddress(target);
  const login = target.token ? ` -u ${target.device} -P ${target.token}` : "";
  return `mosquitto_pub -h ${host} -p ${port}${tls ? " --tls-use-os-certs" : ""}${login} \\
  -t ${upTopic(target, "board")} \\
  -m '${BOARD}'`;
}

function pythonProgram(target: Target): string {
  const { host, port, tls } = mqttAddress(target);
  const login = target.token ? `    auth={"username": "${target.device}", "password": "${target.token}"},\n` : "";
  return `# pip install paho-mqtt
from paho.mqtt import publish

publish.single(
    "${upTopic(target, "board")}",
    '${BOARD}',
    qos=1, hostname="${host}", port=${port},${tls ? " tls={}," : ""}
${login})`;
}

function csharpProgram({ addresses, game, device, token }: Target): string {
  const fields = [`Url = "${addresses.ws}"`, `Game = "${game}"`, `Device = "${device}"`];
  if (token) fields.push(`Token = "${token}"`);
  return `using Playtwin;

using var twin = Twin.Connect(new TwinOptions
{
${fields.map((field) => `    ${field},\n`).join("")}});
twin.Board(2, new[] { 2, 0, 0, 4 });
twin.Update(); // A game calls this once a frame.
await twin.Flush();`;
}

/** The fields of the Unity component and of the Godot node. */
const inspectorFields = ({ addresses, game, device, token }: Target): string =>
  `Url     ${addresses.ws}\nGame    ${game}\nDevice  ${device}${token ? `\nToken   ${token}` : ""}`;

const ADD_CSHARP = "dotnet add reference path/to/playtwin/game-client/csharp";

const IMPORT = 'import { connect } from "playtwin/sdk";';
const SEND_BOARD = "twin.board({ cols: 2, cells: [2, 0, 0, 4] });";

export interface Way {
  /** Tells the user what to do first. */
  hint: string;
  /** The install command, if it is the same on every system. */
  install?: string;
  /** Code for the bundler's config file, if any is needed. */
  config?: string;
  snippet: string;
}

/** Ways to make a twin appear, each ready to paste. Ids, tokens and addresses hold nothing that needs quoting. */
export function waysToConnect(target: Target): Record<string, Way> {
  const { addresses, game, device, token } = target;
  const install = installSdk(target);
  const mirror = (call: string, made: string): Way => ({
    hint: `In your game's folder, run this. Then add the code after ${made}.`,
    install,
    snippet: `${IMPORT}\n\nconst twin = connect(${connectOptions(target)});\ntwin.${call};`,
  });
  return {
    SDK: {
      hint: "In your game's folder, run this. To try the code alone, save it as game.mjs and run node game.mjs.",
      install,
      snippet: `// ${install}\n${IMPORT}\n\nconst twin = connect(${connectOptions(target)});\n${SEND_BOARD}`,
    },
    "Script tag": {
      hint: "Nothing to install. To try it alone, save it as game.html and open that.",
      snippet: `<!-- Before you ship, save this script beside the game, so that it runs without the console. -->
<script src="${addresses.http}/sdk/playtwin.js"></script>
<script>
const twin = Playtwin.connect(${connectOptions(target)});
${SEND_BOARD}
</script>`,
    },
    Vite: {
      hint: "Run this, add the plug-in to your config, and the code to your game. Only development pages get the address.",
      install,
      config: `// vite.config.js
import playtwin from "playtwin/vite";

export default {
  plugins: [playtwin({ server: "${addresses.http}"${token ? `, token: "${token}"` : ""} })],
};`,
      snippet: `${IMPORT}\n\nconst twin = connect({ game: "${game}", device: "${device}" });\n${SEND_BOARD}`,
    },
    "Three.js": mirror("mirrorThree(scene)", "scene = new THREE.Scene()"),
    Phaser: mirror("mirrorPhaser(game)", "game = new Phaser.Game(config)"),
    PixiJS: mirror("mirrorPixi(app)", "app = new PIXI.Application()"),
    Matter: mirror("mirrorMatter(engine)", "engine = Matter.Engine.create()"),
    "Any canvas": mirror('mirrorCanvas(document.querySelector("canvas"))', "the game has its canvas, in any engine"),
    "C#": {
      hint: "In your project, run this with the path of a clone of Playtwin. For MonoGame's sprites, see docs/unity.md there.",
      install: ADD_CSHARP,
      snippet: csharpProgram(target),
    },
    Unity: {
      hint: "In the Package Manager, add Playtwin's git URL with ?path=game-client/csharp at its end. Give an empty object the component Playtwin Client, with these fields. This layer has not been run in Unity.",
      snippet: inspectorFields(target),
    },
    Godot: {
      hint: "Run this, and copy the .cs files of Godot~ in that folder into your game. Autoload a scene with a PlaytwinNode that has these fields. The node is compiled, but has not been run in Godot.",
      install: ADD_CSHARP,
      snippet: inspectorFields(target),
    },
    mosquitto_pub: {
      hint: "It comes with Mosquitto: the package mosquitto-clients on Linux, or mosquitto in Homebrew.",
      snippet: mosquittoCommand(target),
    },
    Python: {
      hint: "Install the MQTT client first.",
      install: "pip install paho-mqtt",
      snippet: pythonProgram(target),
    },
  };
}
