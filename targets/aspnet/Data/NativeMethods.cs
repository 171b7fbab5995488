using System.Runtime.InteropServices;

namespace AspNetTarget.Data;

/// <summary>The part of MariaDB Connector/C that is used, as its mysql.h declares it.</summary>
internal static partial class NativeMethods
{
    private const string Library = "libmariadb.so.3";

    internal enum Option
    {
        ConnectTimeout = 0,
        CharsetName = 7,
        ReadTimeout = 11,
        WriteTimeout = 12,
        VerifyServerCertificate = 21,
    }

    [LibraryImport(Library)]
    internal static partial int mysql_server_init(int argc, nint argv, nint groups);

    [LibraryImport(Library)]
    internal static partial nint mysql_init(nint mysql);

    [LibraryImport(Library)]
    internal static partial int mysql_options(nint mysql, Option option, in uint value);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    internal static partial int mysql_options(nint mysql, Option option, string value);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    internal static partial nint mysql_real_connect(
        nint mysql, string host, string user, string password, string database, uint port,
        string? unixSocket, CULong flags);

    [LibraryImport(Library)]
    internal static partial int mysql_get_socket(nint mysql);

    [LibraryImport(Library)]
    internal static partial int mysql_send_query(nint mysql, ReadOnlySpan<byte> query, CULong length);

    [LibraryImport(Library)]
    internal static partial byte mysql_read_query_result(nint mysql);

    [LibraryImport(Library)]
    internal static partial nint mysql_store_result(nint mysql);

    [LibraryImport(Library)]
    internal static partial uint mysql_num_fields(nint result);

    [LibraryImport(Library)]
    internal static partial nint mysql_fetch_row(nint result);

    [LibraryImport(Library)]
    internal static partial void mysql_free_result(nint result);

    [LibraryImport(Library)]
    internal static partial int mysql_errno(nint mysql);

    [LibraryImport(Library)]
    internal static partial nint mysql_error(nint mysql);

    [LibraryImport(Library)]
    internal static partial void mysql_close(nint mysql);
}
