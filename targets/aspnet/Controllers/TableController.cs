using AspNetTarget.Data;
using Microsoft.AspNetCore.Mvc;

namespace AspNetTarget.Controllers;

public sealed class TableController(IRecordStore store) : Controller
{
    private static readonly WholeNumber Rows = new(Max: 1000);

    [HttpGet("table/{text}")]
    public async Task<IActionResult> GetTable(string? text)
    {
        if (!Rows.TryParse(text, out var rows))
        {
            return Rows.Refusal();
        }
        var records = await store.FirstAsync(rows);
        records.Sort((a, b) => string.CompareOrdinal(a.Code, b.Code));
        return View("Table", records);
    }
}
