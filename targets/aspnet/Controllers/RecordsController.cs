using AspNetTarget.Data;
using Microsoft.AspNetCore.Mvc;

namespace AspNetTarget.Controllers;

[ApiController]
public sealed class RecordsController(IRecordStore store) : ControllerBase
{
    private static readonly WholeNumber Id = new(Max: int.MaxValue);

    [HttpGet("records/{text}")]
    public async Task<IActionResult> GetRecord(string? text)
    {
        if (!Id.TryParse(text, out var id))
        {
            return Id.Refusal();
        }
        var found = await store.FindAsync(id);
        return found is null ? NotFound(new { error = "no such record" }) : Ok(found);
    }
}
