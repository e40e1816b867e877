"""A bouncing ball with a twin, written from docs/protocol.md alone. It runs on Debian's python3-paho-mqtt."""

import argparse
import collections
import json
import queue
import signal
import time
import uuid

import paho.mqtt.client as mqtt

GAME = "python-ball"
STEP_S = 0.05
HEARTBEAT_S = 10
RADIUS = 0.5
DEFAULTS = {"gravity": 9.8}
MANIFEST = {
    "config": {
        "type": "object",
        "properties": {"gravity": {"type": "number", "minimum": 0, "maximum": 30, "default": DEFAULTS["gravity"]}},
    },
    "commands": [{"name": "kick", "description": "Kick the ball up", "args": {"type": "object"}}],
    # It stores no command ids, so the console must never send it a command twice.
    "dedupes": False,
}
SCENE = {
    "shapes": [
        {"name": "ball", "type": "sphere", "radius": RADIUS, "color": "#e4572e"},
        {"name": "floor", "type": "box", "size": {"x": 10, "y": 0.2}},
    ],
    "fixtures": [{"shape": "floor", "position": {"x": 0, "y": -0.1}}],
}


class Device:
    def __init__(self, options):
        self.options = options
        self.session = uuid.uuid4().hex
        self.started = time.monotonic()
        self.seqs = collections.Counter()
        self.reported = {"values": dict(DEFAULTS)}
        self.height, self.speed = 5.0, 0.0
        self.beat_at = time.monotonic()
        # paho calls back on its own thread. The game's thread does the work, between steps.
        self.inbox = queue.SimpleQueue()
        self.client = mqtt.Client(client_id=f"{GAME}-{options.device}", clean_session=True)
        if options.token:
            self.client.username_pw_set(options.device, options.token)
        # Offline, messages past this are dropped, and the console shows their missing seq as a gap.
        self.client.max_queued_messages_set(10_000)
        self.client.on_connect = self.subscribe
        self.client.on_subscribe = lambda *_: self.inbox.put(self.introduce)
        self.client.on_message = lambda _client, _data, message: self.inbox.put(lambda: self.receive(message))
        self.client.on_disconnect = lambda *_: self.new_conn()
        self.new_conn()

    def topic(self, way, kind):
        return f"playtwin/v1/{way}/{GAME}/{self.options.device}/{kind}"

    def now_ms(self):
        return round((time.monotonic() - self.started) * 1000, 3)

    def send(self, kind, payload, retain=False):
        envelope = {"session": self.session, "seq": self.seqs[kind], "t": self.now_ms()}
        self.seqs[kind] += 1
        self.client.publish(self.topic("up", kind), json.dumps({**payload, **envelope}), qos=1, retain=retain)

    def status(self, online):
        return json.dumps({"online": online, "session": self.session, "conn": self.conn, "heartbeatMs": HEARTBEAT_S * 1000})

    def new_conn(self):
        self.conn = uuid.uuid4().hex
        self.client.will_set(self.topic("up", "status"), self.status(False), qos=1, retain=True)

    def subscribe(self, client, _data, _flags, code):
        if code != 0:
            print(mqtt.connack_string(code))
            return
        client.subscribe([(self.topic("down", "config"), 1), (self.topic("down", "command"), 2)])

    def say(self, online):
        # At QoS 0, because paho would send an unacknowledged status again on the next connection.
        self.beat_at = time.monotonic()
        return self.client.publish(self.topic("up", "status"), self.status(online), retain=True)

    def introduce(self):
        self.say(True)
        self.send("manifest", MANIFEST, retain=True)
        self.send("reported", self.reported, retain=True)
        self.send("scene", SCENE, retain=True)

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

    def configure(self, document):
        gravity = document["values"].get("gravity", DEFAULTS["gravity"])
        if type(gravity) in (int, float) and 0 <= gravity <= 30:
            fate = {"status": "applied", "values": {"gravity": gravity}}
        else:
            fate = {"status": "rejected", "error": "gravity: must be 0 to 30", "values": self.reported["values"]}
        self.reported = {"rev": document.get("rev"), **fate}
        self.send("reported", self.reported, retain=True)

    def obey(self, command):
        if command["name"] == "kick":
            self.speed = 12.0
            self.send("result", {"id": command["id"], "ok": True, "value": self.height})
        else:
            self.send("result", {"id": command["id"], "ok": False, "error": "There is no such command."})

    def step(self, number):
        self.speed -= self.reported["values"]["gravity"] * STEP_S
        self.height += self.speed * STEP_S
        if self.height < RADIUS:
            self.send("event", {"name": "bounce", "data": {"speed": -self.speed}})
            self.height, self.speed = RADIUS, max(-0.8 * self.speed, 5.0)
        ball = {"id": 1, "shape": "ball", "position": {"x": 0, "y": self.height}, "velocity": {"x": 0, "y": self.speed}}
        self.send("physics", {"step": number, "bodies": [ball]})

    def run(self):
        self.client.connect_async(self.options.host, self.options.port, keepalive=15)
        self.client.loop_start()
        try:
            while True:
                began = self.now_ms()
                while not self.inbox.empty():
                    self.inbox.get()()
                self.step(self.seqs["physics"])
                if self.client.is_connected() and time.monotonic() - self.beat_at > HEARTBEAT_S:
                    self.say(True)
                cpu_ms = self.now_ms() - began
                time.sleep(max(0, STEP_S - cpu_ms / 1000))
                self.send("profile", {"frames": [{"t": began, "ms": self.now_ms() - began, "cpuMs": cpu_ms}]})
        except KeyboardInterrupt:
            # A clean disconnect cancels the will, so it says offline itself.
            self.say(False)
            self.client.disconnect()
            self.client.loop_stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=1883)
    parser.add_argument("--device", default="desk")
    parser.add_argument("--token")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    Device(parser.parse_args()).run()
