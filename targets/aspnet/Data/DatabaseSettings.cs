namespace AspNetTarget.Data;

internal sealed record DatabaseSettings(
    string Host, uint Port, string Name, string User, string Password, int PoolSize);
