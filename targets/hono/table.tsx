import { raw } from "hono/html";

import type { StoredRecord } from "./records";

export function Table({ records }: { records: StoredRecord[] }) {
  return (
    <>
      {raw("<!DOCTYPE html>")}
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <title>Records</title>
        </head>
        <body>
          <table>
            <caption>{records.length} records</caption>
            <tr>
              <th>Id</th>
              <th>Code</th>
              <th>Name</th>
              <th>City</th>
              <th>Quantity</th>
            </tr>
            {records.map((record) => (
              <tr>
                <td>{record.id}</td>
                <td>{record.code}</td>
                <td>{record.name}</td>
                <td>{record.city}</td>
                <td>{record.quantity}</td>
              </tr>
            ))}
          </table>
        </body>
      </html>
    </>
  );
}
