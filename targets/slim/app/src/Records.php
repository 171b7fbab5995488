<?php

declare(strict_types=1);

namespace Stackmeter;

use PDO;

/** The records table, over a connection that the worker keeps between requests. */
final class Records
{
    private PDO $database;

    public function __construct()
    {
        $source = sprintf(
            'mysql:host=%s;port=%s;dbname=%s;charset=utf8mb4',
            getenv('DB_HOST'),
            getenv('DB_PORT'),
            getenv('DB_NAME')
        );
        $this->database = new PDO($source, getenv('DB_USER'), getenv('DB_PASSWORD'), [
            PDO::ATTR_PERSISTENT => true,
            PDO::ATTR_TIMEOUT => 10,
        ]);
    }

    /** @return array<string, int|string>|null */
    public function find(int $id): ?array
    {
        $query = $this->database->prepare('SELECT id, code, name, city, quantity FROM records WHERE id = ?');
        $query->bindValue(1, $id, PDO::PARAM_INT);
        $query->execute();
        return $query->fetch(PDO::FETCH_ASSOC) ?: null;
    }

    /** @return list<array<string, int|string>> */
    public function first(int $count): array
    {
        $query = $this->database->prepare('SELECT id, code, name, city, quantity FROM records WHERE id <= ?');
        $query->bindValue(1, $count, PDO::PARAM_INT);
        $query->execute();
        return $query->fetchAll(PDO::FETCH_ASSOC);
    }
}
