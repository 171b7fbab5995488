namespace AspNetTarget;

public sealed record SiteContent(byte[] Page, string LargeFilePath);
