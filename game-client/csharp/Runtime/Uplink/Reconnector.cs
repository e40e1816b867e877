using System;

namespace Playtwin
{
    /// <summary>
    /// Keeps the device connected: tries each address in turn, backs off, and stands by for a newer run.
    /// </summary>
    internal sealed class Reconnector : IWireListener
    {
        private const int FirstWaitMs = 50;
        private const int DeniedWaitMs = 15_000;
        private const int StandbyWaitMs = 1000;
        private const int FirstTimeoutMs = 5000;
        private const int MaxTimeoutMs = 20_000;
        private const int StartingMs = 500;

        /// <summary>
        /// This many short connections in a row are no accident. MQTT 3.1.1 never says why it closed one.
        /// </summary>
        private const int SuspiciousDrops = 8;
        private const int ShortConnectionMs = 10_000;

        private readonly Settings _settings;
        private readonly Channel _channel;
        private readonly DeviceClaim? _claim;
        private readonly Action<Connection, Wire?> _onChange;
        private readonly Action<string, byte[], bool> _onMessage;
        private readonly Random _random = new(Guid.NewGuid().GetHashCode());
        private Wire? _wire;
        private double _attemptMs, _onlineMs;
        private int _urlIndex, _failures, _shortConnections;

        /// <summary>How many times every address is tried while closing, or 0 before that.</summary>
        private int _lastRounds;
        private bool _isLeaving;

        /// <param name="onChange">Gets the wire while messages can be sent.</param>
        public Reconnector(
            Settings settings, Channel channel, DeviceClaim? claim, Action<Connection, Wire?> onChange,
            Action<string, byte[], bool> onMessage) =>
            (_settings, _channel, _claim, _onChange, _onMessage) = (settings, channel, claim, onChange, onMessage);

        /// <summary>Since <see cref="Hurry"/>, the device was denied or every round has failed.</summary>
        public bool IsUnreachable { get; private set; }

        /// <summary>A new twin is still logging in, which takes a while as the runtime loads its code.</summary>
        public bool IsStarting => NowMs < StartingMs && _wire is { IsOnline: false };

        public bool IsWriting => _wire is { IsWriting: true };
        public bool HasLeft => _isLeaving && _wire is null;

        private double NowMs => _channel.Clock.RealMs;
        private Uri Url => _settings.Urls[_urlIndex];

        /// <summary>How many times every address has failed.</summary>
        private int Rounds => _failures / _settings.Urls.Count;

        public void Read()
        {
            if (_wire is null && !_isLeaving && NowMs >= _attemptMs) Attempt();
            _wire?.Read();
        }

        public void Write() => _wire?.Write();

        /// <summary>For closing. Ends the backing off and any standby.</summary>
        public void Hurry(int rounds) => (_lastRounds, _failures, _attemptMs) = (rounds, 0, 0);

        public void Leave()
        {
            _isLeaving = true;
            if (_wire is { IsOnline: true }) _wire.Leave();
            else End();
        }

        public void End()
        {
            _isLeaving = true;
            _wire?.End();
        }

        void IWireListener.OnMessage(string kind, byte[] payload, bool isRetained) =>
            _onMessage(kind, payload, isRetained);

        void IWireListener.OnOnline()
        {
            (_failures, _onlineMs) = (0, NowMs);
            _onChange(
                new Connection(_wire!.IsCourier ? ConnectionState.Standby : ConnectionState.Online, Url.OriginalString),
                _wire);
        }

        void IWireListener.OnEnd(string why, Refusal refusal, Login? lesser)
        {
            var ended = _wire!;
            _wire = null;
            if (_isLeaving) return;
            if (lesser is Login login) Open(login, ended.IsCourier);
            else Ended(why, refusal, ended.IsOnline);
        }

        private void Attempt()
        {
            var isClaimed = _claim?.Take() ?? true;
            // Each attempt begins with the most, since the broker may have changed. One that only delivers subscribes
            // to nothing, and so would not learn that QoS 2 is too much.
            if (isClaimed || _lastRounds > 0)
                Open(new Login(true, isClaimed ? _settings.MaxQos : 1, true), !isClaimed);
            else
            {
                var reason = $"A newer process runs as device \"{_settings.Device}\"; give each its own device id.";
                _channel.Problem($"{reason} This one records, and sends when that one has ended.");
                _onChange(new Connection(ConnectionState.Standby, reason: reason), null);
                _attemptMs = NowMs + StandbyWaitMs;
            }
        }

        private void Open(Login login, bool isCourier)
        {
            try
            {
                var wake = _settings.HasThreads ? _channel.Signal.Wake : (Action?)null;
                var transport = _settings.OpenTransport is { } open
                    ? open(Url) ?? throw new InvalidOperationException("OpenTransport returned null")
                    : Sockets.Open(Url, _settings.CertificateSha256, wake);
                var timeoutMs = (int)Math.Min(MaxTimeoutMs, FirstTimeoutMs * (1.0 + Rounds));
                _wire = new Wire(_settings, _channel, transport, login, isCourier, timeoutMs, this);
            }
            catch (Exception error)
            {
                _channel.Problem($"No connection can be opened ({error.Message}).");
                Ended(error.Message, Refusal.None, wasOnline: false);
            }
        }

        private void Ended(string why, Refusal refusal, bool wasOnline)
        {
            var isDenied = refusal == Refusal.Denied;
            _onChange(new Connection(ConnectionState.Offline, Url.OriginalString, why), null);
            if (wasOnline) _shortConnections = NowMs - _onlineMs < ShortConnectionMs ? _shortConnections + 1 : 0;
            else (_failures, _urlIndex) = (_failures + 1, (_urlIndex + 1) % _settings.Urls.Count);
            Explain(why, refusal);
            IsUnreachable |= _lastRounds > 0 && (isDenied || Rounds >= _lastRounds);

            var backoffMs = FirstWaitMs * (Math.Pow(2, Rounds) + Math.Max(0, _shortConnections - SuspiciousDrops));
            var waitMs = isDenied ? DeniedWaitMs : Math.Min(_settings.ReconnectMs, backoffMs);
            // At random, so that a fleet does not come back all at once.
            _attemptMs =
                NowMs + (_failures % _settings.Urls.Count == 0 ? waitMs * (0.5 + _random.NextDouble() / 2) : 0);
        }

        /// <summary>Names the endings that, unlike an outage, do not pass.</summary>
        private void Explain(string why, Refusal refusal)
        {
            var device = _settings.Device;
            var advice = refusal == Refusal.Denied ? "; check its token" : "";
            if (refusal != Refusal.None) _channel.Problem($"The broker refused device \"{device}\" ({why}){advice}.");
            else if (why.EndsWith(SocketTransport.NotTrusted, StringComparison.Ordinal))
                _channel.Problem(
                    $"It cannot connect: {why}. If it is your own, give that fingerprint as CertificateSha256.");
            else if (_shortConnections == SuspiciousDrops)
            {
                _channel.Problem(
                    $"The connection of \"{device}\" keeps ending soon after it opens ({why}). " +
                    "If the broker ends it, the console's problems or the broker's log say why.");
            }
        }
    }
}
