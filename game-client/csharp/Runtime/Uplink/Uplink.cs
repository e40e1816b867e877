using System;
using System.Collections.Generic;

namespace Playtwin
{
    /// <summary>
    /// Everything that is too slow for the game's thread: packing, the outbox and MQTT. It has no thread and no timer
    /// of its own, and does what is due in each <see cref="Step"/>.
    /// </summary>
    internal sealed class Uplink
    {
        /// <summary>While the game waits to end, the broker has this long for each thing that it is asked.</summary>
        public const int LastAnswerMs = 100;

        private readonly Channel _channel;
        private readonly Action<Connection> _onConnection;
        private readonly DeviceClaim? _claim;
        private readonly Journal? _journal;
        private readonly Outbox _outbox;
        private readonly ArtUplink _art;
        private readonly Encoder _encoder;
        private readonly LossReport _losses;
        private readonly Sender _sender;
        private readonly Inbox _inbox;
        private readonly Reconnector _reconnector;
        private readonly Queue<Action<bool>> _flushesBehindArt = new();
        private readonly Queue<(long Message, long Art, Action<bool> Done)> _flushes = new();
        private (double SinceMs, double TimeoutMs)? _closing;
        private bool _isQuitting, _isLeaving, _savesEverything;

        public Uplink(
            Settings settings, Channel channel, GameControl game, TwinObject manifest,
            Action<Connection> onConnection)
        {
            (_channel, _onConnection) = (channel, onConnection);
            if (settings.Folder is { } folder)
            {
                _claim = new DeviceClaim(folder, settings.Session);
                _journal = new Journal(folder, settings.Session, settings.MaxOutboxBytes, channel);
            }
            var commands = new CommandLog(settings.Folder, channel);
            _outbox = new Outbox(settings.MaxOutboxBytes, _journal, channel.Lost);
            _art = new ArtUplink(settings, channel);
            _encoder = new Encoder(settings.Session, channel, _outbox, _art);
            _losses = new LossReport(channel, _encoder, _outbox);
            _sender = new Sender(_outbox, _art, channel);
            _inbox = new Inbox(channel, _encoder, _art, commands, game);
            _reconnector = new Reconnector(settings, channel, _claim, ConnectionChanged, _inbox.Receive);
            foreach (var (key, value) in settings.Identity) manifest["run"].AsObject![key] = value;
            _encoder.Begin().Fields(manifest.With("forgets", commands.Forgets ? true : default(TwinValue)));
            _encoder.Send(Kind.Manifest, 0);
        }

        public bool IsClosed { get; private set; }

        /// <summary>What earlier runs left is read a file at a time, between the other work.</summary>
        public bool IsRestored => _journal?.IsRestored ?? true;

        private double NowMs => _channel.Clock.RealMs;

        public void Step()
        {
            if (IsClosed) return;
            _channel.RunOrders(_encoder);
            if (IsClosed) return;
            if (!IsRestored) _outbox.Restore(_journal!.RestoreSome());
            if (_outbox.NeedsKeyframe || _encoder.Detail.NeedsKeyframe) RestartRecorders();
            Drain(everything: _closing != null || _flushesBehindArt.Count > 0);
            BeginFlushes();
            _reconnector.Read();
            _inbox.PassConfig();
            _art.Tend(_savesEverything);
            _losses.Report(_savesEverything || _closing != null);
            if (_closing is var (sinceMs, timeoutMs)) GoOnClosing(sinceMs, timeoutMs);
            if (!_isLeaving) _sender.Pump();
            _reconnector.Write();
            _journal?.Save(_savesEverything);
            _savesEverything = false;
            _claim?.Renew(NowMs);
            while (_flushes.TryPeek(out var flush) && HasSent(flush.Message, flush.Art)) _flushes.Dequeue().Done(true);
        }

        /// <summary>The game may end at any moment, so all that is recorded goes to the disk in this step.</summary>
        public void Save()
        {
            Drain(everything: true);
            _savesEverything = true;
        }

        public void Flush(Action<bool> done) => _flushesBehindArt.Enqueue(done);

        /// <summary>
        /// Begins to close. It gives up on the broker after <paramref name="timeoutMs"/> without progress.
        /// </summary>
        public void Close(double timeoutMs)
        {
            if (_closing != null) return;
            _closing = (NowMs, timeoutMs);
            _sender.IsPaced = false;
            _reconnector.Hurry(rounds: 2);
        }

        /// <summary>
        /// Closes for a game that waits. Each address gets one attempt. What the broker does not take at once is
        /// stored, so only a twin without storage waits for it any longer.
        /// </summary>
        public void Quit()
        {
            // First, so that the broker's time is not spent on the SDK's own work.
            Drain(everything: true);
            _isQuitting = true;
            _closing = (NowMs, _journal is null && !_isLeaving ? double.PositiveInfinity : LastAnswerMs);
            _sender.IsPaced = false;
            _reconnector.Hurry(rounds: 1);
        }

        /// <summary>Sends no more, and says offline.</summary>
        public void Leave()
        {
            if (_isLeaving) return;
            (_isLeaving, _closing) = (true, (NowMs, _isQuitting ? LastAnswerMs : _closing?.TimeoutMs ?? 0));
            _reconnector.Leave();
            _reconnector.Write();
        }

        /// <summary>Ends the connection, and stores what is left.</summary>
        public void End()
        {
            if (IsClosed) return;
            IsClosed = true;
            _reconnector.End();
            _channel.RunOrders(_encoder);
            if (_channel.IsEncodingArt)
                _channel.Lose(LossCause.OverLimit, "The game ended before all of its meshes and images were encoded.");
            _losses.Report(atOnce: true);
            _journal?.Save(everything: true);
            _art.Tend(savesEverything: true);
            _inbox.Close();
            _claim?.Release();
            var left = _outbox.Count + _art.Unsent;
            var fate = _journal is null ? "are lost" : "wait for the next run";
            _onConnection(
                new Connection(
                    ConnectionState.Closed,
                    reason: left > 0 ? $"{left} messages could not be sent, and {fate}." : null)
            );
            while (_flushes.TryDequeue(out var flush)) flush.Done(HasSent(flush.Message, flush.Art));
            while (_flushesBehindArt.TryDequeue(out var done)) done(left == 0 && !_channel.IsEncodingArt);
        }

        /// <summary>
        /// All that is recorded has just been drained, but a flush also covers art that takes longer.
        /// </summary>
        private void BeginFlushes()
        {
            if (_flushesBehindArt.Count == 0 || _channel.IsEncodingArt) return;
            _losses.Report(atOnce: true);
            while (_flushesBehindArt.TryDequeue(out var done))
                _flushes.Enqueue((_outbox.LastSerial, _art.LastSerial, done));
        }

        private void GoOnClosing(double sinceMs, double timeoutMs)
        {
            var isOverdue = NowMs - (_isQuitting ? sinceMs : Math.Max(sinceMs, _sender.ProgressMs)) >= timeoutMs;
            // With storage nothing is lost by giving up early, so a game without a console does not wait.
            var givesUp = _reconnector.IsUnreachable && (_journal != null || _isQuitting);
            // A goodbye counts even unanswered, but only once the system has it.
            if (_reconnector.HasLeft || (_isLeaving && isOverdue && !(_isQuitting && _reconnector.IsWriting))) End();
            else if (_isLeaving) return;
            else if (_channel.IsEncodingArt || (_isQuitting && _reconnector.IsStarting)) _closing = (NowMs, timeoutMs);
            else if (isOverdue || givesUp || HasSent(_outbox.LastSerial, _art.LastSerial)) Leave();
        }

        private bool HasSent(long message, long art) => IsRestored && _outbox.HasPassed(message) && _art.HasPassed(art);

        private void Drain(bool everything)
        {
            foreach (var recorder in _channel.Recorders)
            {
                try
                {
                    recorder.Drain(_encoder, everything);
                }
                catch (Exception error)
                {
                    _channel.Lose(LossCause.Unreadable, $"A batch could not be made ({error.Message}).");
                }
            }
            _encoder.Detail.SendSummaries(everything);
        }

        private void RestartRecorders()
        {
            foreach (var recorder in _channel.Recorders) recorder.Restart();
        }

        private void ConnectionChanged(Connection connection, Wire? wire)
        {
            _art.SetWire(wire);
            _sender.SetWire(wire);
            if (wire != null)
            {
                RestartRecorders();
                _encoder.Detail.Connected();
                if (_isQuitting) _closing = (NowMs, _closing!.Value.TimeoutMs);
            }
            _onConnection(connection);
        }
    }
}
