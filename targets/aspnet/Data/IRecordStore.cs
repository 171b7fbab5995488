namespace AspNetTarget.Data;

public sealed record StoredRecord(int Id, string Code, string Name, string City, int Quantity);

/// <summary>All that the routes know of the database. Another driver needs only this.</summary>
public interface IRecordStore
{
    Task<StoredRecord?> FindAsync(int id);

    Task<List<StoredRecord>> FirstAsync(int count);
}
