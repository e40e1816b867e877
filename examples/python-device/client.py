"""A Playtwin client, written from the manual alone. It runs on Debian's python3-paho-mqtt."""

import collections
import json
import queue
import sys
import time
import uuid

import paho.mqtt.client as mqtt

CLOSE_S = 3
TYPES = {"number": (int, float), "string": (str,), "boolean": (bool,), "object": (dict,)}


def fill(schema, value, path):
    """The value over its JSON Schema's defaults, at every depth. Raises ValueError if the schema forbids it."""
    if type(value) not in TYPES[schema["type"]]:
        raise ValueError(f"{path}: must be of type {schema['type']}")
    if schema["type"] == "number" and not schema.get("minimum", value) <= value <= schema.get("maximum", value):
        raise ValueError(f"{path}: is out of its range")
    if schema["type"] != "object":
        return value
    fields = schema.get("properties", {}).items()
    return {key: fill(field, value.get(key, field.get("default", {})), f"{path}.{key}") for key, field in fields}


class Client:
    """One session. `commands` maps each name to its arguments' schema and its function. Call `update` every frame."""

    def __init__(self, game, device, config, commands, on_config=None, identity=None, heartbeat_ms=10_000):
        self.game, self.device = game, device
        self.schema, self.commands, self.on_config = config, commands, on_config
        self.identity = {**(identity or {}), "heartbeatMs": heartbeat_ms}
        self.session = uuid.uuid4().hex
        self.started = time.monotonic()
        self.seqs = collections.Counter()
        self.config = fill(config, {}, "config")
        self.latest = {}
        self.last_sent = None
        # None until the connection has subscribed and said online.
        self.beat_ms = None
        # paho calls back on its own thread. The game's thread does the work, in `update`.
        self.inbox = queue.SimpleQueue()
        self.mqtt = mqtt.Client(client_id=f"{game}-{device}", clean_session=True)
        # Offline, messages past this are dropped, and the console shows their missing seq as a gap.
        self.mqtt.max_queued_messages_set(10_000)
        self.mqtt.on_connect = self.subscribe
        self.mqtt.on_subscribe = lambda *_: self.inbox.put(lambda conn=self.conn: self.introduce(conn))
        self.mqtt.on_message = lambda _client, _data, message: self.inbox.put(lambda: self.receive(message))
        self.mqtt.on_disconnect = lambda *_: self.new_conn()
        self.new_conn()

    def connect(self, host, port, token=None, reconnect_s=3):
        if token:
            self.mqtt.username_pw_set(self.device, token)
        self.mqtt.reconnect_delay_set(min(1, reconnect_s), reconnect_s)
        self.mqtt.connect_async(host, port, keepalive=15)
        self.mqtt.loop_start()

    def now_ms(self):
        return round((time.monotonic() - self.started) * 1000, 3)

    def send(self, kind, payload):
        envelope = {"session": self.session, "seq": self.seqs[kind], "t": self.now_ms()}
        self.seqs[kind] += 1
        text = json.dumps({**payload, **envelope}, allow_nan=False)
        # paho keeps it until it is acknowledged, and sends it again as backlog, which must not be retained.
        self.last_sent = self.mqtt.publish(self.topic("up", kind), text, qos=1)
        if kind in ("manifest", "reported", "scene", "board"):
            # So a copy is retained, at QoS 0, which paho never sends again. Its seq makes it count once.
            self.latest[kind] = text
            self.retain(kind, text)

    def update(self):
        while not self.inbox.empty():
            self.inbox.get()()
        beat_ms = self.beat_ms
        if beat_ms is not None and self.now_ms() - beat_ms >= self.identity["heartbeatMs"]:
            self.say(True)

    def close(self):
        deadline = time.monotonic() + CLOSE_S
        while self.mqtt.is_connected() and self.is_sending() and time.monotonic() < deadline:
            time.sleep(0.01)
        # A clean disconnect cancels the will, so it says offline itself.
        self.say(False)
        self.mqtt.disconnect()
        self.mqtt.loop_stop()

    def is_sending(self):
        return self.last_sent and self.last_sent.rc == mqtt.MQTT_ERR_SUCCESS and not self.last_sent.is_published()

    def topic(self, way, kind):
        return f"playtwin/v1/{way}/{self.game}/{self.device}/{kind}"

    def retain(self, kind, text):
        if self.beat_ms is not None:
            self.mqtt.publish(self.topic("up", kind), text, retain=True)

    def status(self, online, **more):
        return json.dumps({"online": online, "session": self.session, "conn": self.conn, **more})

    def new_conn(self):
        self.beat_ms = None
        self.conn = uuid.uuid4().hex
        self.mqtt.will_set(self.topic("up", "status"), self.status(False), qos=1, retain=True)

    def subscribe(self, client, _data, _flags, code):
        if code != 0:
            print(mqtt.connack_string(code), file=sys.stderr)
            return
        client.subscribe([(self.topic("down", "config"), 1), (self.topic("down", "command"), 2)])

    def say(self, online):
        self.beat_ms = self.now_ms()
        self.retain("status", self.status(online, t=self.beat_ms, **self.identity))

    def introduce(self, conn):
        if conn != self.conn:
            return
        self.say(True)
        for kind, text in self.latest.items():
            self.retain(kind, text)
        if "manifest" not in self.latest:
            commands = [{"name": n, "description": run.__doc__, "args": a} for n, (a, run) in self.commands.items()]
            # It stores no command ids, so the console must never send it a command twice.
            self.send("manifest", {"config": self.schema, "commands": commands, "dedupes": False})
            self.report({})

    def receive(self, message):
        # An empty payload only clears a retained message.
        if not message.payload:
            return
        try:
            if message.topic.endswith("/config"):
                self.configure(json.loads(message.payload))
            elif not message.retain:
                self.obey(json.loads(message.payload))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            self.send("event", {"name": "unreadable", "level": "warn", "data": f"{message.topic}: {error!r}"})

    def report(self, fate):
        self.send("reported", {**fate, "values": self.config})

    def configure(self, document):
        rev = document.get("rev")
        try:
            config = fill(self.schema, document["values"], "config")
            if self.on_config:
                self.on_config(config)
        except Exception as error:
            self.report({"rev": rev, "status": "rejected", "error": str(error)})
        else:
            self.config = config
            self.report({"rev": rev, "status": "applied"})

    def obey(self, command):
        result = {"id": command["id"], "ok": False, "error": "There is no such command."}
        if command["name"] in self.commands:
            args, run = self.commands[command["name"]]
            try:
                value = run(**fill(args, command.get("args") or {}, "args"))
                result = {"id": command["id"], "ok": True, "value": value}
            except Exception as error:
                result["error"] = str(error)
        self.send("result", result)
