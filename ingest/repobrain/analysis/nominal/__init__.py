"""Resolution for Java and C#, where declared types and overloads decide what a call means."""
