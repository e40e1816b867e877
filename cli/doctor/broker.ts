import { randomBytes } from "node:crypto";
import { connect, type IConnackPacket, type MqttClient } from "mqtt";
import { WebSocket } from "ws";
import { downTopic } from "../../shared/protocol/topics.ts";
import { causeOf, type Finding, fault, isFault, ok, type Target } from "./finding.ts";
import { answerOf, explain, type HttpAnswer } from "./http.ts";
import { checkPort, missingTls } from "./port.ts";

const DEFAULT_DEVICE = "doctor";
/** Of MQTT 3.1.1 and of MQTT 5. */
const UNSUPPORTED_VERSION = [0x01, 0x84];
const LOGIN_REFUSED = [0x04, 0x05, 0x86, 0x87];

/** Resolves to undefined if the WebSocket opens. */
async function upgradeRefusal({ url, timeoutMs }: Target): Promise<HttpAnswer | undefined> {
  const socket = new WebSocket(url, "mqtt", { handshakeTimeout: timeoutMs });
  const refusal = await new Promise<HttpAnswer | undefined>((resolve) => {
    socket.on("open", () => resolve(undefined));
    socket.on("error", (error) => resolve({ status: 0, error: causeOf(error) }));
    socket.on("unexpected-response", (_, response) => resolve(answerOf(response)));
  });
  socket.terminate();
  return refusal;
}

export async function checkWebSocket(target: Target): Promise<Finding> {
  const refusal = await upgradeRefusal(target);
  if (!refusal) return ok("WebSocket", `${target.url} opens.`);
  // A console takes a request that has lost these headers for one for its dashboard.
  if (refusal.status !== 200) return (await missingTls(target)) ?? fault("WebSocket", ...explain(refusal));
  const remedy = "A proxy must use HTTP/1.1, and pass on the headers Upgrade and Connection.";
  return fault("WebSocket", `${target.url} answers with a page, and opens no WebSocket.`, remedy);
}

interface Attempt {
  client: MqttClient;
  /** Undefined if no broker answered. */
  connack?: IConnackPacket;
}

const codeOf = ({ reasonCode, returnCode }: IConnackPacket): number => reasonCode ?? returnCode ?? 0;

/** Logs in with a clean session, no will and an id of its own, so that it displaces no device and leaves no state. */
function logIn({ url, token, device, timeoutMs }: Target, protocolVersion: 4 | 5): Promise<Attempt> {
  const client = connect(url.href, {
    protocolVersion,
    clientId: `playtwinDoctor${randomBytes(4).toString("hex")}`,
    username: token ? (device ?? DEFAULT_DEVICE) : device,
    password: token,
    connectTimeout: timeoutMs,
    reconnectPeriod: 0,
  });
  return new Promise((resolve) => {
    client.on(
      "packetreceive",
      (packet) => packet.cmd === "connack" && setImmediate(resolve, { client, connack: packet }),
    );
    // A refusing CONNACK is followed at once by an error. Waiting one turn lets the CONNACK be the result.
    const fail = (): unknown => setImmediate(resolve, { client });
    client.on("error", fail).on("close", fail);
  });
}

async function maySubscribe(
  client: MqttClient,
  { game = "", device = DEFAULT_DEVICE, timeoutMs }: Target,
): Promise<Finding> {
  // No such kind exists, so no config or command that waits for the device is handed over.
  const granted = client.subscribeAsync(downTopic({ game, device }, "doctor")).then(
    () => true,
    () => false,
  );
  const late = new Promise((resolve) => setTimeout(resolve, timeoutMs, false).unref());
  if (await Promise.race([granted, late])) return ok("Token", `It may read the topics of ${game}/${device}.`);
  const remedy = `Make a token for it with "playtwin token create --role device --game ${game}", or mend the broker's access rules.`;
  return fault("Token", `It may not read the topics of ${game}/${device}.`, remedy);
}

function refusedLogin(connack: IConnackPacket, { token }: Target): Finding {
  const code = codeOf(connack);
  const text = `The broker refuses the login (code ${code}). ${connack.properties?.reasonString ?? ""}`.trim();
  if (!LOGIN_REFUSED.includes(code)) return fault("MQTT", text, "The broker's log has the cause.");
  return fault(
    "Token",
    text,
    token ? "Check --token, and that --device is the device that it is for." : "Give --token.",
  );
}

export async function* checkLogin(target: Target): AsyncGenerator<Finding> {
  let attempt = await logIn(target, 5);
  // Some brokers of MQTT 3.1.1 close the connection without a word.
  if (!attempt.connack || UNSUPPORTED_VERSION.includes(codeOf(attempt.connack))) {
    attempt.client.end(true);
    attempt = await logIn(target, 4);
  }
  const { client, connack } = attempt;
  try {
    if (!connack) {
      const remedy = "Use mqtt:// with the console's --mqtt-port, or ws:// with its --port and the path /mqtt.";
      yield (await missingTls(target)) ?? fault("MQTT", `No broker answers at ${target.url}.`, remedy);
    } else if (codeOf(connack) !== 0) yield refusedLogin(connack, target);
    else {
      yield ok("MQTT", `${target.url} takes a login in MQTT ${client.options.protocolVersion === 5 ? "5" : "3.1.1"}.`);
      if (target.game) yield await maySubscribe(client, target);
    }
  } finally {
    // An orderly end would wait for a subscription that got no answer.
    await client.endAsync(!client.connected || Object.keys(client.outgoing).length > 0);
  }
}

/** An address that a device is given, which may be any broker's. */
export async function* checkBroker(target: Target): AsyncGenerator<Finding> {
  const findings = await checkPort(target);
  if (!findings.some(isFault) && target.url.protocol.startsWith("ws")) findings.push(await checkWebSocket(target));
  yield* findings;
  if (!findings.some(isFault)) yield* checkLogin(target);
}
