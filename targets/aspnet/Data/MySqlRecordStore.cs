using System.Collections.Concurrent;
using System.Globalization;

namespace AspNetTarget.Data;

/// <summary>Fetches records over a pool of connections, which are opened as they are needed.</summary>
internal sealed class MySqlRecordStore(DatabaseSettings settings) : IRecordStore, IDisposable
{
    private readonly SemaphoreSlim _turns = new(settings.PoolSize);
    private readonly ConcurrentStack<MySqlConnection> _idle = new();

    public async Task<StoredRecord?> FindAsync(int id)
    {
        var sql = $"SELECT id, code, name, city, quantity FROM records WHERE id = {id}";
        await _turns.WaitAsync();
        try
        {
            return await QueryAsync(sql) is [var key, var code, var name, var city, var quantity]
                ? new StoredRecord(ToInt(key), code, name, city, ToInt(quantity))
                : null;
        }
        finally
        {
            _turns.Release();
        }
    }

    public void Dispose()
    {
        while (_idle.TryPop(out var connection))
        {
            connection.Dispose();
        }
        _turns.Dispose();
    }

    private static int ToInt(string text) => int.Parse(text, CultureInfo.InvariantCulture);

    private async Task<string[]?> QueryAsync(string sql)
    {
        if (_idle.TryPop(out var pooled))
        {
            try
            {
                return await QueryAndKeepAsync(pooled, sql);
            }
            catch (Exception error) when (MySqlConnection.WasClosed(error))
            {
                // The server closed it while it was idle. A read is safe to repeat.
            }
        }
        return await QueryAndKeepAsync(new MySqlConnection(settings), sql);
    }

    private async Task<string[]?> QueryAndKeepAsync(MySqlConnection connection, string sql)
    {
        try
        {
            var row = await connection.FirstRowAsync(sql);
            _idle.Push(connection);
            return row;
        }
        catch
        {
            connection.Dispose();
            throw;
        }
    }
}
