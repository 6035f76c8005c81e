"""Text, pictures and maps. This package sees releases, never points."""
