using System.Globalization;
using Microsoft.AspNetCore.Mvc;

namespace AspNetTarget.Controllers;

/// <summary>A route parameter. Binding to int would also accept "+5", " 5" and "0x5".</summary>
internal readonly record struct WholeNumber(int Max)
{
    public bool TryParse(string? text, out int value) =>
        int.TryParse(text, NumberStyles.None, CultureInfo.InvariantCulture, out value)
        && text.Length <= 10
        && value <= Max;

    public BadRequestObjectResult Refusal() =>
        new(new { error = $"expected a whole number from 0 to {Max}" });
}
