using System.Collections.Concurrent;
using System.Globalization;

namespace AspNetTarget.Data;

/// <summary>Fetches records over a pool of connections, which are opened as they are needed.</summary>
internal sealed class MySqlRecordStore(DatabaseSettings settings) : IRecordStore, IDisposable
{
    private const string Select = "SELECT id, code, name, city, quantity FROM records";

    private readonly SemaphoreSlim _turns = new(settings.PoolSize);
    private readonly ConcurrentStack<MySqlConnection> _idle = new();

    public async Task<StoredRecord?> FindAsync(int id) =>
        await QueryInTurnAsync($"{Select} WHERE id = {id}") is [var row] ? ToRecord(row) : null;

    public async Task<List<StoredRecord>> FirstAsync(int count) =>
        (await QueryInTurnAsync($"{Select} WHERE id <= {count}")).ConvertAll(ToRecord);

    public void Dispose()
    {
        while (_idle.TryPop(out var connection))
        {
            connection.Dispose();
        }
        _turns.Dispose();
    }

    private static int ToInt(string text) => int.Parse(text, CultureInfo.InvariantCulture);

    private static StoredRecord ToRecord(string[] row) =>
        new(ToInt(row[0]), row[1], row[2], row[3], ToInt(row[4]));

    private async Task<List<string[]>> QueryInTurnAsync(string sql)
    {
        // One limit covers the wait for a turn, for a connection and for the answer.
        using var timeout = new CancellationTokenSource(MySqlConnection.Patience);
        await _turns.WaitAsync(timeout.Token);
        try
        {
            return await QueryAsync(sql, timeout.Token);
        }
        finally
        {
            _turns.Release();
        }
    }

    private async Task<List<string[]>> QueryAsync(string sql, CancellationToken timeout)
    {
        if (_idle.TryPop(out var pooled))
        {
            try
            {
                return await QueryAndKeepAsync(pooled, sql, timeout);
            }
            catch (Exception error) when (MySqlConnection.WasClosed(error))
            {
                // The server closed it while it was idle. A read is safe to repeat.
            }
        }
        return await QueryAndKeepAsync(await ConnectAsync(timeout), sql, timeout);
    }

    // Connecting blocks its thread, which must not be one that other requests need.
    private async Task<MySqlConnection> ConnectAsync(CancellationToken timeout)
    {
        var connecting = Task.Factory.StartNew(
            () => new MySqlConnection(settings),
            timeout,
            TaskCreationOptions.LongRunning,
            TaskScheduler.Default);
        try
        {
            return await connecting.WaitAsync(timeout);
        }
        catch (OperationCanceledException)
        {
            _ = connecting.ContinueWith(
                late => late.Result.Dispose(),
                CancellationToken.None,
                TaskContinuationOptions.OnlyOnRanToCompletion,
                TaskScheduler.Default);
            throw;
        }
    }

    private async Task<List<string[]>> QueryAndKeepAsync(
        MySqlConnection connection, string sql, CancellationToken timeout)
    {
        try
        {
            var rows = await connection.RowsAsync(sql, timeout);
            _idle.Push(connection);
            return rows;
        }
        catch
        {
            connection.Dispose();
            throw;
        }
    }
}
