<Context>
  <Resource name="jdbc/notes" auth="Container" type="javax.sql.DataSource" maxTotal="4"
            driverClassName="org.h2.Driver" url="jdbc:h2:mem:notes" username="sa" password=""/>
</Context>
