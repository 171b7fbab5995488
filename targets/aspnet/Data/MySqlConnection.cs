using System.Net.Sockets;
using System.Runtime.InteropServices;
using System.Text;
using static AspNetTarget.Data.NativeMethods;

namespace AspNetTarget.Data;

/// <summary>One connection. While MySQL works on a query, it holds no thread.</summary>
internal sealed class MySqlConnection : IDisposable
{
    private const uint TimeoutSeconds = 10;
    private const int ServerGone = 2006;
    private const int ServerLost = 2013;
    private const int ClosedAsIdle = 4031;

    public static readonly TimeSpan Patience = TimeSpan.FromSeconds(TimeoutSeconds);

    private readonly nint _handle;
    private readonly Socket _socket;

    // The library's own first-use initialisation is not safe on several threads at once.
    static MySqlConnection() => _ = mysql_server_init(0, 0, 0);

    public MySqlConnection(DatabaseSettings settings)
    {
        _handle = mysql_init(0);
        try
        {
            Check(mysql_options(_handle, Option.ConnectTimeout, TimeoutSeconds));
            Check(mysql_options(_handle, Option.ReadTimeout, TimeoutSeconds));
            Check(mysql_options(_handle, Option.WriteTimeout, TimeoutSeconds));
            Check(mysql_options(_handle, Option.CharsetName, "utf8mb4"));
            // Verifying would demand TLS, which no target uses towards the database.
            Check(mysql_options(_handle, Option.VerifyServerCertificate, 0));
            var (host, port, name, user, password, _) = settings;
            if (mysql_real_connect(_handle, host, user, password, name, port, null, default) == 0)
            {
                throw LastError();
            }
            _socket = new Socket(new SafeSocketHandle(mysql_get_socket(_handle), ownsHandle: false));
        }
        catch
        {
            mysql_close(_handle);
            throw;
        }
    }

    /// <summary>Whether the server had closed the connection, and not refused the query.</summary>
    public static bool WasClosed(Exception error) =>
        error is SocketException or IOException { HResult: ServerGone or ServerLost or ClosedAsIdle };

    public async Task<List<string[]>> RowsAsync(string sql, CancellationToken timeout)
    {
        var query = Encoding.UTF8.GetBytes(sql);
        Check(mysql_send_query(_handle, query, new CULong((uint)query.Length)));
        // Receiving no bytes waits for the answer and leaves it for the library to read.
        await _socket.ReceiveAsync(Memory<byte>.Empty, timeout);
        Check(mysql_read_query_result(_handle));
        return ReadRows();
    }

    public void Dispose()
    {
        _socket.Dispose();
        mysql_close(_handle);
    }

    private List<string[]> ReadRows()
    {
        var result = mysql_store_result(_handle);
        if (result == 0)
        {
            throw LastError();
        }
        try
        {
            List<string[]> rows = [];
            while (mysql_fetch_row(result) is var row and not 0)
            {
                var fields = new string[mysql_num_fields(result)];
                for (var i = 0; i < fields.Length; i++)
                {
                    fields[i] = Marshal.PtrToStringUTF8(Marshal.ReadIntPtr(row, i * nint.Size)) ?? "";
                }
                rows.Add(fields);
            }
            return rows;
        }
        finally
        {
            mysql_free_result(result);
        }
    }

    private void Check(int status)
    {
        if (status != 0)
        {
            throw LastError();
        }
    }

    private IOException LastError() =>
        new($"MySQL: {Marshal.PtrToStringUTF8(mysql_error(_handle))}", mysql_errno(_handle));
}
