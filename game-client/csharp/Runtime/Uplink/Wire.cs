using System;
using System.Collections.Generic;
using System.Linq;

namespace Playtwin
{
    /// <summary>What a connection asks of the broker.</summary>
    internal readonly struct Login
    {
        public Login(bool isVersion5, int maxQos, bool retainsWill, bool hearsDetail = true) =>
            (IsVersion5, MaxQos, RetainsWill, HearsDetail) = (isVersion5, maxQos, retainsWill, hearsDetail);

        public bool IsVersion5 { get; }
        public int MaxQos { get; }
        public bool RetainsWill { get; }

        /// <summary>False for a broker that ends a connection over a subscription that it denies.</summary>
        public bool HearsDetail { get; }
    }

    /// <summary>How the broker turned the device away: for who it is, or for another cause that it named.</summary>
    internal enum Refusal { None, Denied, Other }

    internal interface IWireListener
    {
        void OnOnline();
        void OnMessage(string kind, byte[] payload, bool isRetained);

        /// <summary><paramref name="lesser"/> is a login that the broker may take instead.</summary>
        void OnEnd(string why, Refusal refusal, Login? lesser);
    }

    /// <summary>
    /// One MQTT connection and the device's presence on it. Reconnecting and resending are done elsewhere.
    /// </summary>
    internal sealed class Wire : IMqttListener
    {
        private const int RetryMs = 1000;

        /// <summary>Not every broker hangs up after a DISCONNECT.</summary>
        private const int HangUpMs = 100;

        private readonly Settings _settings;
        private readonly Channel _channel;
        private readonly Login _login;
        private readonly IWireListener _listener;
        private readonly MqttClient _client;
        private readonly string _conn = Names.RandomId();
        private readonly Queue<(double DueMs, Action Repeat)> _putOff = new();
        private (double AtMs, string Why)? _deadline;
        private double _beatMs = double.PositiveInfinity;
        private bool _isDenied, _awaitsDetail, _saidOnDemand;
        private int _maxQos;

        public Wire(
            Settings settings, Channel channel, ITransport transport, Login login, bool isCourier, int timeoutMs,
            IWireListener listener)
        {
            _settings = settings;
            _channel = channel;
            _login = login;
            _listener = listener;
            IsCourier = isCourier;
            _maxQos = login.MaxQos;
            _deadline = (NowMs + timeoutMs, $"no answer within {timeoutMs / 1000} s");
            var will = new Publication(
                UpTopic(Kind.Status), Presence(false).EndObject().ToArray(), Math.Min(1, _maxQos),
                login.RetainsWill);
            // The same for every run, so that a new connection ends a half-open old one.
            var clientId = $"playtwin:{settings.Game}:{settings.Device}{(isCourier ? ":" + _conn : "")}";
            var credentials = settings.Token is null ? ((string, string)?)null : (settings.Device, settings.Token);
            _client = new MqttClient(transport, login.IsVersion5, clientId, isCourier ? null : will, credentials, this);
        }

        /// <summary>
        /// Another run is the device now. This one only delivers what it recorded: no presence, nothing retained.
        /// </summary>
        public bool IsCourier { get; }

        public bool IsWriting => _client.IsWriting;
        public bool IsOnline { get; private set; }

        /// <summary>The broker's limit, or 0 if it names none.</summary>
        public long MaxPacketBytes => _client.Terms?.MaxPacketBytes ?? 0;

        private double NowMs => _channel.Clock.RealMs;

        public void Read()
        {
            _client.Read(NowMs);
            if (_deadline is var (atMs, why) && NowMs >= atMs) _client.End(why);
            var hasNews = _saidOnDemand != _channel.IsOnDemand && double.IsFinite(_beatMs);
            if (NowMs >= _beatMs || hasNews) Beat(mayRetain: true);
            while (_putOff.TryPeek(out var next) && NowMs >= next.DueMs) _putOff.Dequeue().Repeat();
        }

        public void Write() => _client.Write();
        public void End() => _client.End("closed");

        /// <summary>
        /// <paramref name="done"/> is called once the broker has the message, or has refused it for good.
        /// </summary>
        public void Publish(Kind kind, byte[] payload, bool mayRetain, Action<Reason?> done) =>
            Publish(kind, payload, mayRetain, done, () => Publish(kind, payload, mayRetain: false, done));

        /// <summary>Subscribes to a kind that the device can do without.</summary>
        public void Listen(string kind, Action onDenied) =>
            _client.Subscribe(new[] { Filter(kind, 1) }, (codes, _) =>
            {
                if (codes.Any(code => code >= 0x80)) onDenied();
            });

        /// <summary>Says offline. Only when the broker has that does it disconnect, which cancels the will.</summary>
        public void Leave()
        {
            _beatMs = double.PositiveInfinity;
            _putOff.Clear();
            if (IsCourier) Disconnect();
            else
                Publish(
                    Kind.Status, Status(false), true, refusal => (refusal is null ? Disconnect : (Action)End)(),
                    End);
        }

        void IMqttListener.OnConnected()
        {
            _maxQos = Math.Min(_maxQos, _client.Terms?.MaxQos ?? 2);
            if (IsCourier) GoOnline();
            else _client.Subscribe(new[] { Filter("config", 1), Filter("command", 2) }, Subscribed);
        }

        void IMqttListener.OnMessage(string topic, byte[] payload, bool isRetained) =>
            _listener.OnMessage(topic.Substring(topic.LastIndexOf('/') + 1), payload, isRetained);

        void IMqttListener.OnEnd(string why, Reason? reason)
        {
            var refusal = _isDenied || (_client.Terms is null && reason is { IsDenial: true }) ? Refusal.Denied
                : reason is { IsOrdinary: false } ? Refusal.Other
                : Refusal.None;
            _listener.OnEnd(why, refusal, IsOnline ? null : LesserLogin(reason));
        }

        private Login? LesserLogin(Reason? reason)
        {
            var (isVersion5, maxQos, retainsWill) = (_login.IsVersion5, _login.MaxQos, _login.RetainsWill);
            if (_awaitsDetail) return new Login(isVersion5, maxQos, retainsWill, hearsDetail: false);
            if (_client.LacksVersion5) return new Login(false, maxQos, retainsWill);
            // Both are about the will.
            if (reason?.Code == Reason.RetainNotSupported && retainsWill) return new Login(isVersion5, maxQos, false);
            if (reason?.Code == Reason.QosNotSupported && maxQos > 0) return new Login(isVersion5, 0, retainsWill);
            // It took the login but not the subscription. Some brokers refuse one at QoS 2, hang up on it, or never
            // answer.
            return _client.Terms is { MaxQos: null } && maxQos == 2
                ? new Login(isVersion5, 1, retainsWill)
                : (Login?)null;
        }

        private void Subscribed(byte[] codes, string? words)
        {
            var worst = new Reason(codes.Max(), words);
            if (worst.IsFailure)
            {
                Deny($"its own down topics may not be subscribed to: {worst}");
                return;
            }
            // In 3.1.1 only this tells: a broker without QoS 2 grants less, and closes whoever publishes with it.
            if (!codes.Contains((byte)2)) _maxQos = Math.Min(_maxQos, 1);
            _awaitsDetail = _login.HearsDetail;
            // By itself, as a device that is denied this one can do without it.
            if (_awaitsDetail) _client.Subscribe(new[] { Filter("detail", 1) }, (_, _) => GoOnline());
            else GoOnline();
        }

        private void GoOnline()
        {
            (IsOnline, _deadline) = (true, null);
            if (!IsCourier) Beat(mayRetain: true);
            _listener.OnOnline();
        }

        private void Beat(bool mayRetain)
        {
            (_beatMs, _saidOnDemand) = (NowMs + _settings.HeartbeatMs, _channel.IsOnDemand);
            Publish(Kind.Status, Status(true), mayRetain, refusal =>
            {
                // A device that may not even say that it is online has the wrong rights, and its outbox waits for
                // better.
                if (refusal?.Code == Reason.NotAuthorized) Deny($"it may not publish its status: {refusal}");
            }, () =>
            {
                if (double.IsFinite(_beatMs)) Beat(mayRetain: false);
            });
        }

        /// <summary>
        /// A repeat goes unretained: it may not be the latest by then, and the broker may lack room to retain.
        /// </summary>
        private void Publish(Kind kind, byte[] payload, bool mayRetain, Action<Reason?> done, Action repeat)
        {
            var retain = mayRetain && kind.IsLatest && !IsCourier;
            _client.Publish(new Publication(UpTopic(kind), payload, Math.Min(kind.Qos, _maxQos), retain), refusal =>
            {
                if (refusal is null || refusal.IsFinal) done(refusal);
                else
                {
                    _channel.Problem(
                        $"The broker cannot take a message just now ({refusal}). It is kept, and sent again.");
                    _putOff.Enqueue((NowMs + RetryMs, repeat));
                }
            });
        }

        private void Disconnect()
        {
            _client.Disconnect();
            _deadline = (NowMs + HangUpMs, "closed");
        }

        private void Deny(string why)
        {
            _isDenied = true;
            _client.End(why);
        }

        private JsonWriter Presence(bool isOnline) =>
            new JsonWriter()
                .BeginObject()
                .Field("online", isOnline)
                .Field("session", _settings.Session)
                .Field("conn", _conn);

        /// <summary>It has no <c>seq</c>: a status is never sent again, so a lost one would show as a gap.</summary>
        private byte[] Status(bool isOnline) =>
            Presence(isOnline).Field("heartbeatMs", _settings.HeartbeatMs).Fields(_settings.Identity)
                .Field("detail", _channel.IsOnDemand ? "on-demand" : null)
                .Field("t", SessionClock.RoundToMicroseconds(_channel.Clock.Recent)).EndObject().ToArray();

        private string UpTopic(Kind kind) => Topic("up", kind.Name);
        private (string, int) Filter(string kind, int qos) => (Topic("down", kind), Math.Min(qos, _maxQos));
        private string Topic(string way, string kind) =>
            $"playtwin/v1/{way}/{_settings.Game}/{_settings.Device}/{kind}";
    }
}
