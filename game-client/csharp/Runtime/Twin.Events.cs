using System;
using System.Linq;

namespace Playtwin
{
    // The calls that send one message each. Any thread may make them, and each copies what it is given.
    public sealed partial class Twin
    {
        private const int MaxBoardSide = 64;
        private const int MaxCellChars = 32;

        private readonly RateLimit _errors = new(10);

        public void Event(string name, TwinValue data = default, Level level = Level.Info) =>
            Send(Kind.Event, () => Events.Of(name, data, level));

        /// <summary>Sends an exception that the game caught, with its stack and its causes.</summary>
        public void Error(string name, Exception error) =>
            Send(Kind.Event, () => Events.Of(name, Events.Describe(error), Level.Error));

        /// <summary>
        /// For an exception that the engine caught, and the runtime therefore never sees. Ten a second are sent.
        /// </summary>
        public void UncaughtError(Exception error) => SendUncaught(() => Events.Describe(error));

        /// <summary>The same for an engine that gives only texts.</summary>
        public void UncaughtError(string message, string? stack) =>
            SendUncaught(() => new TwinObject { ["message"] = message }.With("stack", stack));

        /// <summary>Sends a whole tile board.</summary>
        /// <param name="cells">Row by row from the top. 0 is empty.</param>
        /// <param name="more">Such as <c>score</c>, <c>state</c>, <c>slides</c> and fields of the game's own.</param>
        public void Board(int cols, ReadOnlySpan<int> cells, TwinObject? more = null)
        {
            var values = new TwinArray();
            foreach (var cell in cells.Indexable()) values.Add(cell);
            Board(cols, values, more);
        }

        /// <summary>The same for cells that may be texts of up to 32 characters.</summary>
        public void Board(int cols, TwinArray cells, TwinObject? more = null) => Send(Kind.Board, () =>
        {
            if (cols < 1 || cols > MaxBoardSide) throw new FormatException($"cols must be from 1 to {MaxBoardSide}");
            if (cells is not { Count: > 0 } || cells.Count % cols != 0 || cells.Count / cols > MaxBoardSide)
                throw new FormatException(
                    $"{cells?.Count ?? 0} cells must make 1 to {MaxBoardSide} whole rows of {cols}");
            if (!cells.All(cell => cell.IsNull || cell.AsNumber != null || cell.AsText?.Length <= MaxCellChars))
                throw new FormatException(
                    $"a cell must be a number, null or a text of at most {MaxCellChars} characters");
            var board = new TwinObject();
            foreach (var (key, value) in more ?? new TwinObject()) board[key] = value;
            return board.With("cols", cols).With("cells", cells);
        });

        /// <summary>Sends a model or an image, unless the console has it.</summary>
        public void Upload(Asset asset)
        {
            if (!Channel.IsRecording || asset is null) return;
            var t = Now;
            Channel.ToUplink(sink => sink.Upload(asset, t));
        }

        /// <summary>
        /// A bug report: marks the moment, and the console keeps the minute before it. Returns its link.
        /// </summary>
        public string Report(string? note = null)
        {
            var t = SessionClock.RoundToMicroseconds(Now);
            var data = new TwinObject { ["note"] = note ?? "" };
            Send(Kind.Event, () => Events.Of("playtwin.report", data, Level.Warn), t);
            Save();
            if (_settings is null) return "";
            var urls = _workingUrl is { } working ? _settings.Urls.Prepend(new Uri(working)) : _settings.Urls;
            var dashboard = _settings.DashboardUrl ?? urls.Select(DashboardBeside).FirstOrDefault(url => url != null);
            if (dashboard is null)
            {
                Channel.Problem(
                    "A report's link has no host, since Url is not a console's WebSocket. " +
                    "Give the dashboard's address, as in DashboardUrl = \"http://127.0.0.1:4800\".");
            }
            var page = $"{dashboard?.TrimEnd('/')}/sessions/{_settings.Game}/{Device}/{Session}";
            return $"{page}?t={(TwinValue)t}&panel=events";
        }

        /// <summary>
        /// A console serves its dashboard beside its WebSocket. Neither a login nor a query belongs in a ticket.
        /// </summary>
        private static string? DashboardBeside(Uri url)
        {
            if (url.Scheme is not ("ws" or "wss")) return null;
            var path = url.AbsolutePath.TrimEnd('/');
            if (path.EndsWith("/mqtt", StringComparison.Ordinal)) path = path[..^5];
            return $"{(url.Scheme == "ws" ? "http" : "https")}://{url.Authority}{path}";
        }

        /// <summary>A loop that throws in every frame must not flood the network, so the excess is counted.</summary>
        private void SendUncaught(Func<TwinObject> describe)
        {
            if (!_errors.Allows(Channel.Clock.RealMs))
            {
                Channel.Lose(LossCause.OverLimit, "Uncaught errors come too fast to send them all.");
                return;
            }
            // It may come on any thread, where a game's own clock cannot be read.
            Send(Kind.Event, () => Events.Of("uncaught-error", describe(), Level.Error), Channel.Clock.Recent);
            Save();
        }

        private void Send(Kind kind, Func<TwinObject> payload, double? t = null)
        {
            try
            {
                if (Channel.IsRecording) Channel.Send(kind, payload(), t ?? Now);
            }
            catch (Exception error)
            {
                Channel.Lose(LossCause.Unreadable, $"A message of kind {kind.Name} is left out: {error.Message}.");
            }
        }
    }
}
