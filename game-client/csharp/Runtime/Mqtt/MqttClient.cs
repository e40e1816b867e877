using System;
using System.Collections.Generic;
using System.IO;

namespace Playtwin
{
    internal interface IMqttListener
    {
        /// <summary>The broker has taken the login.</summary>
        void OnConnected();

        void OnMessage(string topic, byte[] payload, bool isRetained);

        /// <summary>
        /// Called once, however the connection ends. <paramref name="reason"/> is the broker's, if it gave one.
        /// </summary>
        void OnEnd(string why, Reason? reason);
    }

    /// <summary>
    /// One MQTT connection with a clean session, which keeps to the broker's terms. It has no thread and no timer:
    /// everything happens in <see cref="Read"/> and <see cref="Write"/>. It never reconnects or resends.
    /// </summary>
    internal sealed class MqttClient
    {
        private const int KeepAliveSeconds = 10;
        private const int PingAnswerMs = 5000;

        /// <summary>A broker that answers pings but acknowledges nothing for this long has lost the messages.</summary>
        private const int StallMs = 15_000;
        private const int SlowestBytesPerMs = 5;

        /// <summary>
        /// Mosquitto, by default, acknowledges QoS 2 messages beyond this many in flight and then drops them.
        /// </summary>
        private const int MaxInFlight = 20;
        private const int MaxChunksPerRead = 64;

        private readonly ITransport _transport;
        private readonly bool _isVersion5;
        private readonly IMqttListener _listener;
        private readonly PacketWriter _writer;
        private readonly PacketReader _reader = new();
        private readonly byte[] _chunk = new byte[16 * 1024];
        private readonly Queue<(Publication Message, Action<Reason?> Done)> _waiting = new();
        private readonly Dictionary<int, (int Bytes, Action<Reason?> Done)> _inFlight = new();
        private readonly Dictionary<int, Action<byte[], string?>> _subscribing = new();
        private int _lastId;
        private long _bytesInFlight;
        private double _nowMs, _heardMs, _sentMs, _progressMs;
        private double? _pingMs;

        public MqttClient(
            ITransport transport, bool isVersion5, string clientId, Publication? will, (string, string)? login,
            IMqttListener listener)
        {
            (_transport, _isVersion5, _listener) = (transport, isVersion5, listener);
            _writer = new PacketWriter(isVersion5);
            _writer.Connect(clientId, KeepAliveSeconds, will, login);
        }

        /// <summary>There once the broker has taken the login.</summary>
        public Properties? Terms { get; private set; }

        /// <summary>
        /// The broker was reached, and has shown no sign of MQTT 5. Some hang up on it without a word.
        /// </summary>
        public bool LacksVersion5 { get; private set; }

        /// <summary>Some of what was written waits for the thread pool, or for room in the socket.</summary>
        public bool IsWriting => _transport is SocketTransport { HasUnsent: true };

        public bool HasEnded { get; private set; }

        /// <summary>
        /// <paramref name="done"/> is called once the broker has the message, or with why it refuses it.
        /// </summary>
        public void Publish(Publication message, Action<Reason?> done) => _waiting.Enqueue((message, done));

        /// <summary>
        /// <paramref name="done"/> gets each filter's granted QoS or reason code, and the broker's words.
        /// </summary>
        public void Subscribe(IEnumerable<(string Topic, int Qos)> filters, Action<byte[], string?> done)
        {
            _subscribing[NextId()] = done;
            _writer.Subscribe(_lastId, filters);
        }

        /// <summary>Cancels the will. The broker then closes the connection.</summary>
        public void Disconnect()
        {
            _waiting.Clear();
            _writer.End(PacketType.Disconnect);
        }

        public void End(string why, Reason? reason = null)
        {
            if (HasEnded) return;
            HasEnded = true;
            try
            {
                _transport.Dispose();
            }
            finally
            {
                _listener.OnEnd(why, reason);
            }
        }

        public void Read(double nowMs)
        {
            _nowMs = nowMs;
            try
            {
                var wasClosed = _transport.State == TransportState.Closed;
                for (var chunks = 0; chunks < MaxChunksPerRead && !HasEnded; chunks++)
                {
                    var count = _transport.Receive(_chunk);
                    if (count == 0 && wasClosed) End(_transport.Failure ?? "the connection closed");
                    if (count == 0) return;
                    (_heardMs, _pingMs) = (nowMs, null);
                    _reader.Add(_chunk.AsSpan(0, count));
                    while (!HasEnded && _reader.TryRead(out var packet)) Hear(ref packet);
                }
            }
            catch (Exception error)
            {
                End(error.Message);
            }
        }

        public void Write()
        {
            try
            {
                if (HasEnded || _transport.State != TransportState.Open) return;
                if (Terms is null) LacksVersion5 = _isVersion5;
                else
                {
                    SendWaiting(Terms);
                    KeepAlive(1000 * (Terms.KeepAliveSeconds is int seconds and > 0 ? seconds : KeepAliveSeconds));
                }
                if (HasEnded || _writer.IsEmpty) return;
                _sentMs = _nowMs;
                _transport.Send(_writer.Take());
            }
            catch (Exception error)
            {
                End(error.Message);
            }
        }

        private void SendWaiting(Properties terms)
        {
            var window = terms.ReceiveMaximum > 0 ? Math.Min(terms.ReceiveMaximum, MaxInFlight) : MaxInFlight;
            var maxBytes = terms.MaxPacketBytes > 0 ? terms.MaxPacketBytes : long.MaxValue;
            while (!HasEnded && _inFlight.Count < window && _waiting.TryDequeue(out var next))
            {
                var (message, done) = next;
                var qos = Math.Min(message.Qos, terms.MaxQos ?? 2);
                if (!_writer.TryPublish(NextId(), message, qos, message.Retain && terms.Retains, maxBytes))
                    done(new Reason(Reason.PacketTooLarge, $"it takes {maxBytes} bytes"));
                else if (qos == 0) done(null);
                else
                {
                    if (_inFlight.Count == 0) _progressMs = _nowMs;
                    _inFlight[_lastId] = (message.Payload.Length, done);
                    _bytesInFlight += message.Payload.Length;
                }
            }
        }

        private void KeepAlive(int periodMs)
        {
            // On a slow network, an answer comes only after all that was sent before.
            var graceMs = _bytesInFlight / SlowestBytesPerMs;
            if (_nowMs - _pingMs > PingAnswerMs + graceMs) End("the broker stopped answering");
            else if (_inFlight.Count > 0 && _nowMs - _progressMs > StallMs + graceMs)
                End("the broker stopped acknowledging");
            else if (_nowMs - _sentMs >= periodMs || (_pingMs is null && _nowMs - _heardMs >= periodMs))
            {
                _pingMs ??= _nowMs;
                _writer.End(PacketType.Pingreq);
            }
        }

        private void Hear(ref Packet packet)
        {
            if (Terms is null != (packet.Type == PacketType.Connack) && packet.Type != PacketType.Disconnect)
                throw Packet.Malformed();
            switch (packet.Type)
            {
                case PacketType.Connack: HearConnack(ref packet); break;
                case PacketType.Publish: HearPublish(ref packet); break;
                case PacketType.Puback or PacketType.Pubrec or PacketType.Pubcomp: HearAnswer(ref packet); break;
                case PacketType.Pubrel: _writer.Answer(PacketType.Pubcomp, packet.UInt16()); break;
                case PacketType.Pingresp: break;
                case PacketType.Suback:
                    if (!_subscribing.Remove(packet.UInt16(), out var done)) break;
                    var words = _isVersion5 ? packet.Properties().ReasonString : null;
                    done(packet.Rest.ToArray(), words);
                    break;
                case PacketType.Disconnect:
                    var reason = packet.Reason();
                    End(reason.ToString(), reason);
                    break;
                default: throw new InvalidDataException($"the broker sent a packet of type {(int)packet.Type}");
            }
        }

        private void HearConnack(ref Packet packet)
        {
            packet.Byte();
            var code = packet.Byte();
            // One of MQTT 5 has at least the length of its properties.
            var isOld = packet.Rest.IsEmpty;
            var terms = packet.Properties();
            var reason = new Reason(code, terms.ReasonString);
            LacksVersion5 = _isVersion5 && (isOld || reason.IsVersionRefused);
            if (code != 0) End(reason.ToString(), reason);
            else if (LacksVersion5) End("it does not speak MQTT 5");
            else
            {
                Terms = terms;
                _listener.OnConnected();
            }
        }

        private void HearPublish(ref Packet packet)
        {
            var qos = packet.Flags >> 1 & 3;
            var topic = packet.Text();
            if (qos > 0) _writer.Answer(qos == 1 ? PacketType.Puback : PacketType.Pubrec, packet.UInt16());
            if (_isVersion5) packet.Properties();
            _listener.OnMessage(topic, packet.Rest.ToArray(), (packet.Flags & 1) != 0);
        }

        private void HearAnswer(ref Packet packet)
        {
            var id = packet.UInt16();
            var reason = packet.Reason();
            _progressMs = _nowMs;
            if (packet.Type == PacketType.Pubrec && !reason.IsFailure) _writer.Answer(PacketType.Pubrel, id);
            else if (_inFlight.Remove(id, out var sent))
            {
                _bytesInFlight -= sent.Bytes;
                sent.Done(reason.IsFailure ? reason : null);
            }
        }

        private int NextId()
        {
            do _lastId = _lastId % ushort.MaxValue + 1;
            while (_inFlight.ContainsKey(_lastId) || _subscribing.ContainsKey(_lastId));
            return _lastId;
        }
    }
}
